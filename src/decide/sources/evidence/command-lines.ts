import { getOrInsert, groupBy, memoize } from '../../../core/model/maps.js';
import { programs } from '../../rules/facts.js';
import { anyError } from '../audit-errors.js';
import type { ScannerEntry } from '../source.js';

/** What kube-bench's audits have printed of the node's processes. */
export interface SeenProcesses {
  /** By program, the arguments of each process. */
  readonly commandLines: ReadonlyMap<string, ReadonlySet<string>>;
  /** A list of these programs' processes was cut, so they may have more than `commandLines` holds. */
  readonly partlyListed: ReadonlySet<string>;
  /** Undefined unless an audit printed it. */
  readonly etcdEnvironment: ReadonlyMap<string, string> | undefined;
}

const name = Object.keys(programs).join('|');
/** The columns of `ps` before the command: two of any kind, then numbers, times, terminals, days and states. */
const columns = String.raw`(?:\S+\s+\S+\s+(?:(?:[\d:.?-]+|\d+[hd]\d\d|(?:pts/|tty)\w*|[A-Z][a-z]{2}\d\d|[DRST][<NLsl+]*)\s+){1,9})?`;
const processLine = new RegExp(String.raw`^\s*${columns}(?:\S*/)?(?:hyperkube )?(${name})((?:\s.*)?)$`);
/** k3s has the programs within it, and logs the flags that it gives each. */
const journalLine = new RegExp(`msg="Running (${name})( .*?)"?$`);
/** MicroK8s keeps each program's flags in a file. */
const argsFile = new RegExp(String.raw`^cat \S+/args/(${name})(?: \| grep -v grep)?$`);

/** Our own exports have no `signs`: their evidence is a rule's, and has been judged already. */
export const findProcesses = memoize((run: readonly ScannerEntry[]): SeenProcesses => {
  const commandLines = new Map<string, Set<string>>();
  const partlyListed = new Set<string>();
  const add = (program: string, args: string): unknown =>
    getOrInsert(commandLines, program, () => new Set()).add(args.trim());
  const printed = run.flatMap(({ result, signs }) =>
    signs && result.evidence.actual ? result.evidence : [],
  );

  for (const [actual, [{ audit }]] of groupBy(printed, (evidence) => evidence.actual)) {
    const [, withArgsFile] = argsFile.exec(audit.trim()) ?? [];
    if (withArgsFile && !anyError.test(actual))
      add(withArgsFile, actual.replace(/^\s*#.*/gm, '').replaceAll('"', ''));
    if (!/\bps\b|journalctl|cmdline|pgrep/.test(audit)) continue;
    for (const line of actual.split('\n')) {
      const [, program, args = ''] = processLine.exec(line) ?? journalLine.exec(line) ?? [];
      if (program && actual.endsWith('…')) partlyListed.add(program);
      // A line that was cut may have lost the very flag that counts.
      if (program && /^\s+-/.test(args) && !line.endsWith('…')) add(program, args);
    }
  }
  const environment = printed.find(
    ({ expected, actual }) => /^'ETCD_/.test(expected) && /^\w+=/.test(actual),
  );
  const variables = environment && [...environment.actual.matchAll(/^(ETCD_\w+)=(.*)/gm)];
  const etcdEnvironment = variables && new Map(variables.map(([, key = '', value = '']) => [key, value]));
  return { commandLines, partlyListed, etcdEnvironment };
});

/** A control's evidence, less the lines of `ps`. */
export function omitProcessLines(actual: string): string {
  return actual
    .split('\n')
    .filter((line) => !/^UID\s+PID/.test(line) && !/\s-/.test(processLine.exec(line)?.[2] ?? ''))
    .join('\n');
}
