import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { groupBy } from '../../core/model/maps.js';
import { pluralize } from '../../core/model/text.js';
import type { Correction, CoverageGap } from '../contract/schemas.js';
import { formatOddity, toReference } from '../contract/words.js';
import { Link, NodeLinks, type Parent } from './parts/link.js';
import { Reason, Tag } from './parts/status.js';
import { useOverview } from './use-api.js';

const maxShown = 4;

/** What needs a person: gaps, where kube-bench was wrong, kubelets that are taken on trust, and odd nodes. */
export function Notices(): VNode | null {
  const { coverage, corrections, kubelets, oddNodes } = useOverview();
  const [all, showAll] = useState(false);
  const listOverturned = (some: Correction[]): VNode[] =>
    [...groupBy(some, ({ decidedBy, nodes }) => JSON.stringify([decidedBy, nodes])).values()].map((alike) => (
      <Overturned alike={alike} />
    ));
  const notices = [
    ...coverage.gaps.filter(({ state }) => state !== 'skipped').map((gap) => <GapNotice {...gap} />),
    ...listOverturned(corrections.filter(({ scannerStatus }) => scannerStatus === 'PASS')),
    ...listOverturned(corrections.filter(isCleared)),
    ...oddNodes.map((one) => (
      <Notice tone="odd" label={one.nodes.count > 1 ? 'odd nodes' : 'odd node'}>
        <NodeLinks nodes={one.nodes} /> {formatOddity(one)}.
      </Notice>
    )),
    ...kubelets.causes.map(({ nodes, cause, cure }) => (
      <Notice tone="WARN" label="unconfirmed">
        On <NodeLinks nodes={nodes} />, {cause}, so its settings are known only from files.{' '}
        <span class="muted">{cure}</span>
      </Notice>
    )),
  ];
  if (notices.length === 0) return null;
  // One more notice takes no more room than the button would.
  const hidden = all || notices.length <= maxShown + 1 ? 0 : notices.length - maxShown;
  return (
    <section class="notices" aria-label="What needs attention">
      <ul>{hidden > 0 ? notices.slice(0, maxShown) : notices}</ul>
      {hidden > 0 && (
        <button class="plain" onClick={() => showAll(true)}>
          Show {pluralize(hidden, 'more notice')}
        </button>
      )}
    </section>
  );
}

function GapNotice({ state, reason, message, nodes }: CoverageGap): VNode {
  const isFresh = state === 'fresh';
  return (
    <Notice tone={isFresh ? 'WARN' : state} label={isFresh ? 'scan failed' : state}>
      <NodeLinks nodes={nodes} /> {nodes.count > 1 ? 'are' : 'is'} {state}
      {isFresh && ', but the last scan failed'}
      <Reason state={state} reason={reason} message={message} />
    </Notice>
  );
}

/** kube-bench failed the control, and a rule passed it. */
export function isCleared({ scannerStatus, status }: Correction): boolean {
  return scannerStatus === 'FAIL' && status === 'PASS';
}

function Overturned({ alike }: { alike: [Correction, ...Correction[]] }): VNode {
  const [{ decidedBy, nodes, status }] = alike;
  const [verb, verbs, said] = status === 'PASS' ? ['pass', 'passes', 'failed'] : ['fail', 'fails', 'passed'];
  const place = decidedBy === 'host' ? 'What runs on ' : 'The running kubelet of ';
  const subject =
    decidedBy === 'objects'
      ? `The cluster's objects ${verb}`
      : [place, <NodeLinks nodes={nodes} />, ` ${verbs}`];
  const controls = alike.map((one, index) => [
    index > 0 && ', ',
    <Link to={{ control: toReference(one) }}>{one.control}</Link>,
  ]);
  return (
    <Notice tone={status === 'PASS' ? 'WAIVED' : 'odd'} label="overturned">
      {subject} {controls}, which kube-bench {said}.
    </Notice>
  );
}

function Notice({ tone, label, children }: Parent<{ tone: string; label: string }>): VNode {
  return (
    <li class="row">
      <Tag tone={tone} text={label} />
      <p>{children}</p>
    </li>
  );
}
