import { kubeletAnswers, unconfirmedWords } from '../../core/model/kubelet.js';
import { groupBy } from '../../core/model/maps.js';
import { formatNumber, pluralize } from '../../core/model/text.js';
import { findKubeletAnswer, type NodeView } from '../../decide/view/node-view.js';
import { describeNames } from '../contract/describe.js';
import type { Summary } from '../contract/schemas.js';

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
