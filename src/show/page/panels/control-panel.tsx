import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { isClusterTarget } from '../../../core/model/control.js';
import { escapeGlob } from '../../../core/model/globs.js';
import { groupBy } from '../../../core/model/maps.js';
import { offenderStatuses } from '../../../core/model/offender.js';
import { isFinding, marks, shownStatuses, type ShownStatus } from '../../../core/model/status.js';
import type { ControlDetail, OffenderPage } from '../../api/schemas.js';
import { listGroupShares, listNotes } from '../../contract/finding-words.js';
import { formatOffenderCounts } from '../../contract/offender-words.js';
import type { ControlJson } from '../../contract/schemas.js';
import { getMark, hasStatus, toReference } from '../../contract/words.js';
import { Link, NodeLink, trimTitle } from '../parts/link.js';
import { Fetched, Loaded, Pager } from '../parts/list.js';
import { OffenderCaveats, OffenderRows } from '../parts/offender.js';
import { DraftBox, FixBox, RenewalBox } from '../parts/snippets.js';
import { Badge, Counts } from '../parts/status.js';
import { toNodeFilter, toPatterns, toQuery, toScope, useNavigation, type Route } from '../route.js';
import { useApi } from '../use-api.js';
import { EvidenceFacts, Notes, Remedy } from './finding-details.js';
import { Panel } from './panel.js';

type NodeResult = ControlDetail['items'][number];

const maxOpen = 3;

/** `reference` is `benchmark/target/id`, or a bare id. */
export function ControlPanel({ reference }: { reference: string }): VNode {
  const { route } = useNavigation();
  const [offset, setOffset] = useState(0);
  const [, benchmark, target, id = reference] = /^([^/]*)\/([^/]*)\/(.+)$/s.exec(reference) ?? [];
  // Offenders belong to no node, so whoever looks at them has left the filters on nodes behind.
  const isAboutOffenders = isClusterTarget(target ?? '') && (route.tab === 'offenders' || route.namespace);
  const filters = isAboutOffenders ? { ...route, nodes: '', group: '' } : route;
  const query = toQuery({ benchmark, target, ...toScope(filters), offset });
  const answer = useApi<ControlDetail>(`controls/${encodeURIComponent(id)}${query}`, 30_000);
  const [control, another] = answer.data?.controls ?? [];
  return (
    <Panel title={control && !another ? `${id} ${trimTitle(control.title)}` : `Control ${id}`}>
      <Loaded {...answer}>
        {(detail) =>
          control && !another ? (
            <>
              <About {...control} />
              <Remedies control={control} detail={detail} filters={filters} />
              {detail.items.some(({ offenderCounts }) => offenderCounts) && <ControlOffenders {...control} />}
              <h3>
                Results{filters.group && ` of ${filters.group}`}
                {filters.nodes && ` on nodes that match “${filters.nodes}”`}
              </h3>
              {detail.total === 0 && (
                <p>
                  There are none.{' '}
                  <Link to={{ control: reference, nodes: '', group: '' }}>This control on all nodes</Link>
                </p>
              )}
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

function Remedies(props: { control: ControlJson; detail: ControlDetail; filters: Route }): VNode {
  const { control, detail, filters } = props;
  const { benchmark, target, rule } = control;
  const has = (...statuses: ShownStatus[]): boolean => detail.total > 0 && hasStatus(control, statuses);
  const nodes = toNodeFilter(filters);
  const toFix = { ...nodes, benchmark, target, control: escapeGlob(control.control) };
  const toAccept = { ...toScope(filters), severity: filters.severity };
  return (
    <>
      <h3>How to fix it</h3>
      <Remedy {...control} />
      {rule && !isClusterTarget(target) && has('FAIL', 'WARN') && (
        <FixBox summary="The fix to copy, for each node group" about={toFix} />
      )}
      {has('FAIL', 'ERROR', 'WARN') && (
        <DraftBox control={control} about={toAccept} manual={getMark(control) === 'MANUAL'} />
      )}
      {detail.items.some(({ review }) => review) && <RenewalBox control={control} about={nodes} />}
    </>
  );
}

function About(control: ControlJson): VNode {
  const { benchmark, target, section, sectionTitle, rule, scored, check, counts } = control;
  const place = [benchmark, target, `${section} ${sectionTitle}`];
  const facts = [...place, rule && `rule ${rule}`, check, scored ? 'scored' : 'not scored'];
  const byMark = shownStatuses.map((status) => [getMark({ ...control, status }), counts[status]] as const);
  return (
    <>
      <p class="muted">{facts.filter(Boolean).join(' · ')}</p>
      <Counts names={marks} counts={Object.fromEntries(byMark)} />
      {listGroupShares(control).map((line) => (
        <p>{line}</p>
      ))}
    </>
  );
}

function Results({ results }: { results: NodeResult[] }): VNode[] {
  const alike = groupBy(results, (result) =>
    JSON.stringify([getMark(result), listNotes(result, []), result.evidence]),
  );
  return [...alike.values()].map((members, index) => {
    const [first] = members;
    return (
      <div class={`finding ${getMark(first)}`}>
        <p class="who">
          <Badge mark={getMark(first)} />
          {members.map(({ node, nodeState }) => (
            <span>
              <NodeLink name={node} />
              {nodeState === 'stale' && <small> (stale)</small>}
            </span>
          ))}
        </p>
        <Notes notes={listNotes(first, members)} />
        <details open={index === 0 || (index < maxOpen && isFinding(getMark(first)))}>
          <summary>Evidence</summary>
          <EvidenceFacts evidence={first.evidence} />
        </details>
      </div>
    );
  });
}

function Meanings({ controls }: { controls: ControlJson[] }): VNode {
  return (
    <>
      <p>This id means more than one control here.</p>
      {controls.map((control) => (
        <p>
          <Badge mark={getMark(control)} />{' '}
          <Link to={{ control: toReference(control) }}>{control.title}</Link>{' '}
          <small>
            {control.benchmark} · {control.target}
          </small>
        </p>
      ))}
    </>
  );
}

function ControlOffenders({ benchmark, target, control }: ControlJson): VNode {
  const [offset, setOffset] = useState(0);
  const { namespace, severity } = useNavigation().route;
  const filters = { namespace: toPatterns(namespace), severity, status: offenderStatuses.join(',') };
  const query = toQuery({ benchmark, target, control: escapeGlob(control), ...filters, offset, limit: 20 });
  return (
    <Fetched<OffenderPage> path={`offenders${query}`}>
      {(page) => (
        <>
          <h3>
            {formatOffenderCounts(page.counts)}
            {severity && ` of ${severity} severity`}
            {namespace && ` in “${namespace}”`}
          </h3>
          <OffenderCaveats {...page} />
          <OffenderRows items={page.items} under="control" />
          <Pager page={page} what="offenders" onMove={setOffset} />
        </>
      )}
    </Fetched>
  );
}
