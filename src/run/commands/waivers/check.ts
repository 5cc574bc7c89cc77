import { oneLine, plural } from '../../../core/model/text.js';
import type { Waiver } from '../../../core/model/waiver.js';
import type { NodeView } from '../../../decide/view/node-view.js';
import { readWaiverFile } from '../../../decide/waivers/waiver-file.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { columnsOf } from '../../../show/report/terminal.js';
import { usesOf } from '../../../show/analysis/waiver-uses.js';

const day = 24 * 3_600_000;

export async function run(context: CommandContext): Promise<ExitCode> {
  const [path = ''] = context.args;
  const { waivers } = await readWaiverFile(path);
  if (!context.given.has('input')) {
    console.log(verdict(path, waivers, Date.now()));
    return exitCodes.done;
  }

  const { withStoredView } = await import('../stored-view.js');
  return withStoredView({ ...context, options: { ...context.options, waivers: undefined } }, ({ view }) => {
    console.log(verdict(path, waivers, view.at, view.nodes));
    return Promise.resolve(exitCodes.done);
  });
}

function verdict(path: string, waivers: readonly Waiver[], now: number, nodes?: readonly NodeView[]): string {
  const rows = waivers.map((waiver) => ({ waiver, uses: nodes && usesOf(waiver, nodes) }));
  const lines = rows.map(({ waiver, uses }) => {
    const matching =
      uses &&
      (uses.matches > 0
        ? `; matches ${plural(uses.matches, 'result')}`
        : `; matches nothing: ${uses.whyNone}`);
    return { cells: [waiver.id, `${termOf(waiver, now)}${matching ?? ''}`] };
  });

  const expired = waivers.filter(({ endsAt }) => endsAt <= now).length;
  const unused = rows.filter(({ uses }) => uses?.matches === 0).length;
  const counts = [
    plural(waivers.length, 'waiver'),
    `${expired} expired`,
    ...(nodes ? [`${unused} matching nothing`] : []),
  ];
  return `${columnsOf(lines).join('')}${oneLine(path)} is valid: ${counts.join(', ')}.`;
}

function termOf({ expires, endsAt }: Waiver, now: number): string {
  if (endsAt <= now) return `expired on ${expires}`;
  return `in force through ${expires} (${plural(Math.ceil((endsAt - now) / day), 'day')} left)`;
}
