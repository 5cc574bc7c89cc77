import type { Control } from '../../core/model/control.js';
import type { ScanNode } from '../../core/model/node.js';
import { someOf } from '../../core/model/text.js';
import type { Waiver } from '../../core/model/waiver.js';

export interface ScannedNode {
  readonly node: ScanNode;
  readonly findings: readonly { readonly control: Control; readonly status: string }[];
}

/** How many results a waiver would cover were it the only one, and in force. Where none, why. */
export function usesOf(waiver: Waiver, nodes: readonly ScannedNode[]): { matches: number; whyNone?: string } {
  const covered = nodes.filter(({ node }) => waiver.coversNode(node));
  if (covered.length === 0) return { matches: 0, whyNone: 'it names none of these nodes' };

  const results = covered.flatMap(({ findings }) =>
    findings.filter(({ control }) => waiver.coversControl(control)),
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
