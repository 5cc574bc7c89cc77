import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ControlDetail } from '../../api/schemas.js';
import { groupBy } from '../../../core/model/group-by.js';
import type { ControlJson } from '../../contract/schemas.js';
import { markFor, referenceOf, worstFirst } from '../../contract/words.js';
import { Badge, Counts } from '../parts/badge.js';
import { Link, NodeLink } from '../parts/link.js';
import { Loaded } from '../parts/loaded.js';
import { Pager } from '../parts/pager.js';
import { containing, queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';
import { FindingDetails, Remedy } from './finding-details.js';
import { Panel } from './panel.js';
import { WaiverBox } from './waiver-box.js';
import { isFinding, markOf, shownStatuses, type Mark } from '../../../core/model/status.js';

type Result = ControlDetail['items'][number];

const mostOpen = 3;

/** `reference` is `benchmark/target/id`, or a bare id. */
export function ControlPanel({ reference }: { reference: string }): VNode {
  const { nodes } = useNavigation().route;
  const [offset, setOffset] = useState(0);
  const [, benchmark, target, id = reference] = /^([^/]*)\/([^/]*)\/(.+)$/s.exec(reference) ?? [];
  const query = queryOf({ benchmark, target, node: containing(nodes), offset });
  const answer = useApi<ControlDetail>(`controls/${encodeURIComponent(id)}${query}`, 30_000);
  const [control, another] = answer.data?.controls ?? [];
  return (
    <Panel title={control && !another ? `${id} ${control.title}` : `Control ${id}`}>
      <Loaded answer={answer}>
        {(detail) =>
          control && !another ? (
            <>
              <About {...control} />
              <h3>Remedy</h3>
              <Remedy text={control.remediation} />
              <WaiverBox control={control} results={detail.items} />
              <h3>Nodes{nodes && ` whose name holds “${nodes}”`}</h3>
              <Results results={detail.items} />
              <Pager page={detail} what="nodes, worst first" onMove={setOffset} />
            </>
          ) : (
            <Meanings controls={detail.controls} />
          )
        }
      </Loaded>
    </Panel>
  );
}

function About({ benchmark, target, section, sectionTitle, scored, check, counts }: ControlJson): VNode {
  const spread = worstFirst(shownStatuses.map((status) => ({ status, check })));
  return (
    <>
      <p class="muted">
        {[benchmark, target, `${section} ${sectionTitle}`, check, scored ? 'scored' : 'not scored'].join(
          ' · ',
        )}
      </p>
      <Counts
        counts={spread.map(({ status }): [Mark, number] => [
          markOf(status, check === 'manual'),
          counts[status],
        ])}
      />
    </>
  );
}

function Results({ results }: { results: Result[] }): VNode {
  const alike = groupBy(results, ({ status, auditError, waiver, evidence }) =>
    JSON.stringify([status, auditError, waiver?.id, evidence]),
  );
  return (
    <>
      {[...alike.values()].map((members, index) => {
        const failingSince = members.flatMap((member) => member.failingSince ?? []).sort()[0];
        return (
          <div class={`finding ${markFor(members[0])}`}>
            <p class="who">
              <Badge mark={markFor(members[0])} />
              {members.map(({ node, nodeState }) => (
                <span>
                  <NodeLink name={node} />
                  {nodeState === 'stale' && <small> (stale)</small>}
                </span>
              ))}
            </p>
            <details open={index === 0 || (index < mostOpen && isFinding(markFor(members[0])))}>
              <summary>Evidence</summary>
              <FindingDetails finding={{ ...members[0], failingSince }} />
            </details>
          </div>
        );
      })}
    </>
  );
}

function Meanings({ controls }: { controls: ControlJson[] }): VNode {
  return (
    <>
      <p>This id means more than one control here.</p>
      {controls.map((control) => (
        <p>
          <Badge mark={markFor(control)} />{' '}
          <Link to={{ control: referenceOf(control) }} over>
            {control.title}
          </Link>{' '}
          <small>
            {control.benchmark} · {control.target}
          </small>
        </p>
      ))}
    </>
  );
}
