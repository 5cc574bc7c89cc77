import { compareControls, controlKey, type Control } from '../../core/model/control.js';
import { isFailing } from '../../core/model/status.js';
import { cut, oneLine, plural } from '../../core/model/text.js';
import { placeholder } from './waiver-schema.js';

export interface DraftNode {
  readonly name: string;
  readonly findings: readonly { readonly control: Control; readonly status: string }[];
}

export interface DraftOptions {
  /** Of FAIL, ERROR and WARN. A manual WARN is never drafted: it measured nothing. */
  readonly statuses: readonly string[];
  readonly expires: string;
  /** Ids that waivers have already. */
  readonly taken: readonly string[];
}

interface Tally {
  readonly control: Control;
  readonly failing: string[];
  readonly statuses: Set<string>;
  nodes: number;
}

const heading = `# Delete what you mean to mend. For the rest, write the reason and the owner, and check the date.
# Then run: kube-bench-exporter waivers check <file>
`;

/** A waiver file with an entry for each failing control. It is refused until a person has filled it in. */
export function draftWaivers(
  nodes: readonly DraftNode[],
  options: DraftOptions,
): { text: string; count: number } {
  const ids = new Set(options.taken);
  const entries = failingControls(nodes, options.statuses).map((tally) =>
    entryOf(tally, freeId(tally.control, ids), options.expires),
  );
  const text = entries.length === 0 ? 'waivers: []\n' : `${heading}waivers:\n${entries.join('\n')}`;
  return { text, count: entries.length };
}

function failingControls(nodes: readonly DraftNode[], statuses: readonly string[]): Tally[] {
  const tallies = new Map<string, Tally>();
  for (const { name, findings } of nodes) {
    for (const { control, status } of findings) {
      const key = controlKey(control);
      const tally = tallies.get(key) ?? { control, failing: [], statuses: new Set(), nodes: 0 };
      tallies.set(key, tally);
      tally.nodes++;
      if (!statuses.includes(status) || !isFailing(status, control)) continue;
      tally.failing.push(name);
      tally.statuses.add(status);
    }
  }
  return [...tallies.values()]
    .filter(({ failing }) => failing.length > 0)
    .sort((a, b) => compareControls(a.control, b.control));
}

/** Written line by line for its comments. A JSON string is a YAML string, whatever it holds. */
function entryOf({ control, failing, statuses, nodes }: Tally, id: string, expires: string): string {
  const quoted = (name: string): string => JSON.stringify(literally(name));
  const lines = [
    `# ${cut(oneLine(control.title), 200)}`,
    `# ${[...statuses].join(' or ')} on ${failing.length} of ${plural(nodes, 'node')}`,
    `- id: ${id}`,
    `  controls: [${quoted(control.id)}]`,
    control.benchmark
      ? `  benchmark: ${quoted(control.benchmark)}`
      : `  title: ${JSON.stringify(oneLine(control.title).slice(0, 200))}`,
    ...(control.target ? [`  target: ${quoted(control.target)}`] : []),
    // Nodes that pass stay guarded against a regression.
    ...(failing.length < nodes ? ['  nodes:', ...failing.map((name) => `    - ${quoted(name)}`)] : []),
    `  reason: ${placeholder}`,
    `  owner: ${placeholder}`,
    `  expires: ${expires}`,
  ];
  return lines.map((line) => `  ${line}\n`).join('');
}

/** A node named after a file may hold anything. `?` stands for what would be read as syntax. */
function literally(name: string): string {
  return name.replace(/[*[\]{}()|!+\\,;\s]|\.(?=\.)/g, '?');
}

function freeId({ benchmark, id }: Control, taken: Set<string>): string {
  const base = `${benchmark}-${id}`
    .replace(/[^\w.]+/g, '-')
    .replace(/^\W+/, '')
    .slice(0, 200);
  let free = base;
  for (let number = 2; taken.has(free); number++) free = `${base}-${number}`;
  taken.add(free);
  return free;
}
