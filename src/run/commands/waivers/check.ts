import { oneLine, plural } from '../../../core/model/text.js';
import { readWaiverFile } from '../../../decide/waivers/waiver-file.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { columnsOf } from '../../../show/report/terminal.js';
import { usesOf } from '../../../show/analysis/waiver-uses.js';
import type { Decision, Decisions } from '../../../core/model/waiver.js';
import type { ClusterView } from '../../../decide/view/cluster-view.js';

const day = 24 * 3_600_000;

export async function run(context: CommandContext): Promise<ExitCode> {
  const [path = ''] = context.args;
  const decisions = await readWaiverFile(path);
  if (!context.given.has('input')) {
    console.log(verdict(path, decisions, Date.now()));
    return exitCodes.done;
  }

  const { withStoredView } = await import('../stored-view.js');
  return withStoredView({ ...context, options: { ...context.options, waivers: undefined } }, ({ view }) => {
    console.log(verdict(path, decisions, view.at, view));
    return Promise.resolve(exitCodes.done);
  });
}

function verdict(path: string, { waivers, reviews }: Decisions, now: number, view?: ClusterView): string {
  const rows = [...waivers, ...reviews].map((decision) => ({
    decision,
    uses: view && usesOf(decision, view),
  }));
  const lines = rows.map(({ decision, uses }) => {
    const matching =
      uses &&
      (uses.matches > 0
        ? `; matches ${plural(uses.matches, 'result')}`
        : `; matches nothing: ${uses.whyNone}`);
    return { cells: [decision.id, `${termOf(decision, now)}${matching ?? ''}`] };
  });

  const expired = rows.filter(({ decision }) => decision.endsAt <= now).length;
  const unused = rows.filter(({ uses }) => uses?.matches === 0).length;
  const counts = [
    plural(waivers.length, 'waiver'),
    ...(reviews.length > 0 ? [plural(reviews.length, 'review')] : []),
    `${expired} expired`,
    ...(view ? [`${unused} matching nothing`] : []),
  ];
  return `${columnsOf(lines).join('')}${oneLine(path)} is valid: ${counts.join(', ')}.`;
}

function termOf({ expires, endsAt }: Decision, now: number): string {
  if (endsAt <= now) return `expired on ${expires}`;
  return `in force through ${expires} (${plural(Math.ceil((endsAt - now) / day), 'day')} left)`;
}
