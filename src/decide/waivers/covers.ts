import { matchesAny } from '../../core/model/globs.js';
import { memoize } from '../../core/model/memoize.js';
import type { ScanNode } from '../../core/model/node.js';
import type { ControlRef } from '../../core/model/record.js';
import { parseSelector } from '../../core/model/selector.js';
import { oneLine } from '../../core/model/text.js';
import type { Scope } from '../../core/model/waiver.js';

interface Scoped {
  readonly scope: Scope;
}

export function coversControl({ scope }: Scoped, control: Omit<ControlRef, 'manual'>): boolean {
  return (
    matchesAny(scope.controls, control.id) &&
    matchesAny(benchmarksOf(scope), inFull(control.benchmark)) &&
    matchesAny(scope.target, control.target) &&
    (scope.title === undefined || plain(control.title).includes(plain(scope.title)))
  );
}

export function coversNode({ scope }: Scoped, { name, labels }: Pick<ScanNode, 'name' | 'labels'>): boolean {
  return matchesAny(scope.nodes, name) && (scope.nodeSelector === undefined || selectorOf(scope)(labels));
}

const selectorOf = memoize(({ nodeSelector = '' }: Scope) => parseSelector(nodeSelector));
const benchmarksOf = memoize(({ benchmark }: Scope) => benchmark?.map(inFull));
const plain = (text: string): string => oneLine(text).toLowerCase();

/** kube-bench has printed the same benchmark as `1.6` and as `cis-1.6`. */
function inFull(benchmark: string): string {
  return /^\d/.test(benchmark) ? `cis-${benchmark}` : benchmark;
}
