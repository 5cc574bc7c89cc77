import { someOf } from '../../core/model/text.js';
import type { Waiver } from '../../core/model/waiver.js';
import { coversControl, coversNode } from '../../decide/waivers/covers.js';
import type { NodeView } from '../../decide/view/node-view.js';

/** How many results a waiver would cover were it the only one, and in force. Where none, why. */
export function usesOf(waiver: Waiver, nodes: readonly NodeView[]): { matches: number; whyNone?: string } {
  const covered = nodes.filter(({ node }) => coversNode(waiver, node));
  if (covered.length === 0) return { matches: 0, whyNone: 'it names none of these nodes' };

  const results = covered.flatMap(({ findings }) =>
    findings.filter(({ control }) => coversControl(waiver, control)),
  );
  if (results.length === 0) {
    const benchmarks = new Set(
      covered.flatMap(({ findings }) => findings.map(({ control }) => control.benchmark)),
    );
    return {
      matches: 0,
      whyNone: `no such control in the results of ${someOf([...benchmarks]) || 'its nodes'}`,
    };
  }
  const matches = results.filter(({ status }) => status !== 'PASS' && status !== 'INFO').length;
  return matches > 0 ? { matches } : { matches, whyNone: 'its controls do not fail' };
}
