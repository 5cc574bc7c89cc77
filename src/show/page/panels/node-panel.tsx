import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { escapeGlob } from '../../../core/model/globs.js';
import { unconfirmedWords } from '../../../core/model/kubelet.js';
import { marks } from '../../../core/model/status.js';
import type { NodeDetail } from '../../api/schemas.js';
import { listNotes } from '../../contract/finding-words.js';
import { explainNode } from '../../contract/reasons.js';
import { getMark, sortWorstFirst, toReference } from '../../contract/words.js';
import { useDownload } from '../parts/download.js';
import { Link, trimTitle } from '../parts/link.js';
import { Loaded } from '../parts/list.js';
import { DraftBox, RenewalBox } from '../parts/snippets.js';
import { Ago, Badge, Counts, Reason, Tag, Transition } from '../parts/status.js';
import { toQuery } from '../route.js';
import { NodeScanStatus, ScansContext } from '../scans.js';
import { ChangedControl } from '../tabs/changes-tab.js';
import { useApi, useOverview } from '../use-api.js';
import { EvidenceFacts, Facts, Notes, Remedy } from './finding-details.js';
import { Panel } from './panel.js';

const maxChanges = 10;

export function NodePanel({ name }: { name: string }): VNode {
  const scans = useContext(ScansContext);
  const progress = `${scans.asked} ${useOverview().scan.done}`;
  const answer = useApi<NodeDetail>(`nodes/${encodeURIComponent(name)}`, 30_000, progress);
  const download = useDownload();
  return (
    <Panel title={name}>
      <Loaded {...answer}>
        {(node) => (
          <>
            <About {...node} />
            <p class="actions">
              {node.scannable && (
                <button class="primary" onClick={() => scans.start(name)}>
                  Scan this node
                </button>
              )}
              {node.scannedAt && (
                <a class="button" {...download.linkTo(toQuery({ format: 'html', node: escapeGlob(name) }))}>
                  Download its report
                </a>
              )}
            </p>
            {download.status}
            <NodeScanStatus {...node} />
            {node.changes.length > 0 && <h3>Latest changes</h3>}
            <ul class="history">
              {node.changes.slice(0, maxChanges).map((change) => (
                <li class="row">
                  <Transition change={change} /> <ChangedControl change={change} /> <Ago time={change.at} />
                </li>
              ))}
            </ul>
            {node.results.length > 0 && <h3>Results</h3>}
            <Counts names={marks} counts={node.counts} />
            {sortWorstFirst(node.results).map((result) => (
              <Result key={toReference(result)} node={name} result={result} />
            ))}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function About(node: NodeDetail): VNode {
  const { state, reason, error, scannedAt, group, osImage, kubeletVersion, scannerImage, kubelet } = node;
  const facts = {
    State: [
      <Tag tone={state} />,
      explainNode(node).cause && reason !== error?.reason && <Reason {...node} />,
    ],
    Scanned: scannedAt ? <Ago time={scannedAt} /> : 'never',
    Group: group,
    Kubelet: kubelet && formatKubelet(kubelet),
    System: [osImage, kubeletVersion && `kubelet ${kubeletVersion}`].filter(Boolean).join(' · '),
    Scanner: scannerImage,
  };
  return (
    <>
      {error && (
        <p class="banner WARN">
          <b>
            The last scan failed <Ago time={error.at} />
          </b>
          <Reason state={state} {...error} />
        </p>
      )}
      <Facts facts={facts} />
    </>
  );
}

function formatKubelet(answer: NonNullable<NodeDetail['kubelet']>): string {
  if (answer === 'confirmed') return 'Its settings are confirmed by the running kubelet.';
  return `Its settings are unconfirmed: ${unconfirmedWords[answer].cause}. ${unconfirmedWords[answer].cure}`;
}

function Result({ node, result }: { node: string; result: NodeDetail['results'][number] }): VNode {
  return (
    <details class="result">
      <summary class="row">
        <Badge mark={getMark(result)} /> <span class="id">{result.control}</span>{' '}
        <span>{trimTitle(result.title)}</span>
      </summary>
      <Notes notes={listNotes(result)} />
      <EvidenceFacts evidence={result.evidence} />
      <Remedy {...result} />
      {/* Offenders are waived in the control's panel, where they are in sight. */}
      {['FAIL', 'ERROR', 'WARN'].includes(result.status) && result.decidedBy !== 'objects' && (
        <DraftBox control={result} about={{ node: escapeGlob(node) }} manual={getMark(result) === 'MANUAL'} />
      )}
      {result.review && <RenewalBox control={result} about={{ node: escapeGlob(node) }} />}
      <p>
        <Link to={{ control: toReference(result), nodes: '', group: '' }}>
          {result.offenderCounts ? 'Its offenders' : 'This control on all nodes'}
        </Link>
      </p>
    </details>
  );
}
