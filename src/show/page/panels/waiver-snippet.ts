import type { ControlJson } from '../../contract/schemas.js';

const term = 90 * 24 * 3_600_000;

/** An entry for the waiver file. It is refused until a person has given it a reason and an owner. */
export function waiverSnippet(
  { benchmark, target, control }: Pick<ControlJson, 'benchmark' | 'target' | 'control'>,
  nodes: string[] | undefined,
  now: number,
): string {
  const quoted = (text: string): string => JSON.stringify(text);
  const lines = [
    `id: ${quoted(`${benchmark}-${target}-${control}`.toLowerCase().replace(/[^a-z\d.]+/g, '-'))}`,
    `controls: [${quoted(control)}]`,
    `benchmark: ${quoted(benchmark)}`,
    `target: ${quoted(target)}`,
    ...(nodes ? [`nodes: [${nodes.map(quoted).join(', ')}]`] : []),
    'reason: "" # why this is accepted',
    'owner: "" # who answers for it',
    `expires: ${new Date(now + term).toISOString().slice(0, 10)}`,
  ];
  return `  - ${lines.join('\n    ')}\n`;
}
