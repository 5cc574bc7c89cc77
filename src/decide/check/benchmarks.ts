import type { Control } from '../../core/model/control.js';
import { baseline } from '../rules/kubelet.js';
import { findSettingRule } from '../rules/rules.js';
import { controlIds } from './control-ids.js';

/** By the name of their rule. We hold none of kube-bench's text, so they have no title. */
export type BenchmarkControls = ReadonlyMap<string, readonly Control[]>;

const [head = [], ...rows] = controlIds
  .trim()
  .split('\n')
  .map((line) => line.split(/ +/));

export const benchmarkNames = head.slice(1) as [string, ...string[]];

/** The controls of a benchmark that have a rule, as a scan would report them. */
export function listBenchmarkControls(benchmark: string): BenchmarkControls {
  const column = head.indexOf(benchmark);
  const cells = new Map(
    rows.filter((row) => row[column] !== '-').map((row) => [row[0] ?? '', row[column] ?? '']),
  );
  const describe = (name: string, id: string): Control => {
    const rule = findSettingRule(name);
    return {
      benchmark,
      target: rule ? (rule.targets[0] ?? '') : 'policies',
      id: id.replace(/[()]/g, ''),
      scored: !id.startsWith('('),
      manual: false,
      // A rule on ciphers reads the accepted ones from the remedy.
      remediation: [...cells.keys()].filter((row) => row.startsWith(`${name}:`)).join(' '),
      ...{ title: '', chapter: '', chapterTitle: '', section: '', sectionTitle: '' },
    };
  };
  return new Map<string, readonly Control[]>([
    ...baseline.map(({ rule, control }) => [rule.name, [control]] as const),
    ...[...cells].map(([name, ids]) => [name, ids.split(',').map((id) => describe(name, id))] as const),
  ]);
}
