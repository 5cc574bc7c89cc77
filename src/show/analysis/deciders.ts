import { lacksHostAccess } from '../../core/model/attempt.js';
import { buildControlKey, compareControls, isClusterTarget, type Control } from '../../core/model/control.js';
import { kubeletAnswers, unconfirmedWords } from '../../core/model/kubelet.js';
import { getOrInsert, groupBy, memoize } from '../../core/model/maps.js';
import { compareMarks, type ScanStatus } from '../../core/model/status.js';
import { formatNumber, pluralize } from '../../core/model/text.js';
import { isReviewable, type Finding } from '../../decide/view/finding.js';
import { findKubeletAnswer, type NodeView } from '../../decide/view/node-view.js';
import { describeNames, describeTitle } from '../contract/describe.js';
import type { Correction, Summary } from '../contract/schemas.js';

/** Where kube-bench was overturned, the worst truth first. */
export function listCorrections(nodes: readonly NodeView[], maxNames = Infinity): Correction[] {
  const getKey = memoize(buildControlKey);
  const alike = new Map<string, { control: Control; said: Overturning; nodes: NodeView[] }>();
  for (const node of nodes) {
    for (const finding of node.findings) {
      const { control, decidedBy, scannerStatus } = finding;
      if (!scannerStatus || !decidedBy || decidedBy === 'review') continue;
      const said = { decidedBy, scannerStatus, status: getStoredStatus(finding) };
      const key = `${getKey(control)} ${decidedBy} ${scannerStatus} ${said.status}`;
      getOrInsert(alike, key, () => ({ control, said, nodes: [] })).nodes.push(node);
    }
  }
  return [...alike.values()]
    .sort((a, b) => compareMarks(a.said.status, b.said.status) || compareControls(a.control, b.control))
    .map(({ control, said, nodes }) => ({
      ...describeTitle(control),
      ...said,
      nodes: describeNames(nodes, maxNames),
    }));
}

type Overturning = Pick<Correction, 'decidedBy' | 'scannerStatus' | 'status'>;

/** How far people have come with the controls that nothing measures. A waiver is no review. */
export function countReviewed(nodes: readonly NodeView[]): Summary['manual'] {
  const getKey = memoize(buildControlKey);
  const [manual, open, unseen] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { findings, scan } of nodes) {
    for (const finding of findings) {
      if (!finding.control.manual) continue;
      if (!isReviewable(finding.reported ? { ...finding, status: finding.reported } : finding)) continue;
      manual.add(getKey(finding.control));
      if (lacksHostAccess(scan) && !isClusterTarget(finding.control.target))
        unseen.add(getKey(finding.control));
      if (!finding.review) open.add(getKey(finding.control));
    }
  }
  const reviewed = manual.size - open.size;
  const unmeasured =
    unseen.size > 0
      ? `; ${formatNumber(unseen.size)} not measured, on nodes scanned without host access`
      : '';
  const headline = `${formatNumber(reviewed)} of ${pluralize(manual.size, 'manual control')} reviewed${unmeasured}`;
  return { controls: manual.size, reviewed, headline: manual.size > 0 ? headline : '' };
}

/** The status before `enforce`, reviews and waivers. WAIVED always comes with `reported`. */
export function getStoredStatus({ reported, status }: Finding): ScanStatus {
  return (reported ?? status) as ScanStatus;
}

/** On how many nodes the kubelet's settings are known only from files, why, and how to confirm them. */
export function describeKubelets(nodes: readonly NodeView[], maxNames = Infinity): Summary['kubelets'] {
  const byAnswer = groupBy(nodes, findKubeletAnswer);
  const causes = kubeletAnswers.flatMap((answer) => {
    const alike = byAnswer.get(answer);
    return alike && answer !== 'confirmed'
      ? { answer, ...unconfirmedWords[answer], nodes: describeNames(alike, maxNames) }
      : [];
  });
  const confirmed = byAnswer.get('confirmed')?.length ?? 0;
  const unconfirmed = causes.reduce((count, { nodes }) => count + nodes.count, 0);
  const all = pluralize(confirmed + unconfirmed, 'node');
  const [word, count] = unconfirmed > 0 ? ['unconfirmed', unconfirmed] : ['confirmed', confirmed];
  const headline = `Kubelet settings are ${word} on ${formatNumber(count)} of ${all}`;
  return { confirmed, unconfirmed, headline: confirmed + unconfirmed > 0 ? headline : '', causes };
}
