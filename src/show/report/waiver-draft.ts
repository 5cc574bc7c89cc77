import { controlKey, type Control } from '../../core/model/control.js';
import { isFailing } from '../../core/model/status.js';
import { cut, oneLine, plural } from '../../core/model/text.js';
import { placeholder } from '../../decide/waivers/waiver-schema.js';
import { escapeGlob } from '../../core/model/globs.js';
import { groupBy } from '../../core/model/group-by.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';

export interface DraftOptions {
  /** Of FAIL, ERROR and WARN. A manual WARN is never drafted: it measured nothing. */
  readonly statuses: readonly string[];
  readonly expires: string;
}

const heading = `# Delete what you mean to mend. For the rest, write the reason and the owner, and check the date.
# Then run: kube-bench-exporter waivers check <file>
`;

/** A waiver file with an entry for each failing control. It is refused until a person has filled it in. */
export function draftWaivers(view: ClusterView, options: DraftOptions): { text: string; count: number } {
  const ids = new Set(view.waivers.map(({ waiver }) => waiver.id));
  const results = view.nodes.flatMap(({ name, findings }) =>
    findings.map((finding) => ({ name, ...finding })),
  );
  const byControl = groupBy(results, ({ control }) => controlKey(control));
  const entries = view.controls.flatMap(({ control }) => {
    const all = byControl.get(controlKey(control)) ?? [];
    const failing = all.filter(
      (one) => options.statuses.includes(one.status) && isFailing(one.status, one.control),
    );
    return failing.length > 0
      ? entryOf(control, failing, all.length, freeId(control, ids), options.expires)
      : [];
  });
  const text = entries.length === 0 ? 'waivers: []\n' : `${heading}waivers:\n${entries.join('\n')}`;
  return { text, count: entries.length };
}

/** Written line by line for its comments. A JSON string is a YAML string, whatever it holds. */
function entryOf(
  control: Control,
  failing: { name: string; status: string }[],
  nodes: number,
  id: string,
  expires: string,
): string {
  const quoted = (name: string): string => JSON.stringify(escapeGlob(name));
  const lines = [
    `# ${cut(oneLine(control.title), 200)}`,
    `# ${[...new Set(failing.map(({ status }) => status))].join(' or ')} on ${failing.length} of ${plural(nodes, 'node')}`,
    `- id: ${id}`,
    `  controls: [${quoted(control.id)}]`,
    control.benchmark
      ? `  benchmark: ${quoted(control.benchmark)}`
      : `  title: ${JSON.stringify(oneLine(control.title).slice(0, 200))}`,
    ...(control.target ? [`  target: ${quoted(control.target)}`] : []),
    // Nodes that pass stay guarded against a regression.
    ...(failing.length < nodes ? ['  nodes:', ...failing.map(({ name }) => `    - ${quoted(name)}`)] : []),
    `  reason: ${placeholder}`,
    `  owner: ${placeholder}`,
    `  expires: ${expires}`,
  ];
  return lines.map((line) => `  ${line}\n`).join('');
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
