import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { ExpectedError, UsageError } from '../../../core/model/errors.js';
import { oneLine, plural, someOf } from '../../../core/model/text.js';
import { endOfDay, parseDay } from '../../../decide/waivers/expiry-date.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { withStoredView } from '../stored-view.js';
import { draftWaivers } from '../../../show/report/waiver-draft.js';
import { choices } from '../report/scope-values.js';

const defaultTerm = 90 * 24 * 3_600_000;

export function run(context: CommandContext): Promise<ExitCode> {
  const flags = parseFlags(context.flags, {
    status: choices('FAIL', 'ERROR', 'WARN'),
    expires: value.text.optional(),
  });
  const expires = parseDay(flags.expires ?? new Date(Date.now() + defaultTerm).toISOString().slice(0, 10));
  if (endOfDay(expires) <= Date.now())
    throw new UsageError(`--expires ${expires} has passed. Give a day to come.`);

  return withStoredView(context, ({ view, source }) => {
    if (!view.nodes.some(({ scan }) => scan)) {
      throw new ExpectedError(
        `There are no results in ${source} to draft waivers for. Run: kube-bench-exporter scan`,
      );
    }
    const { text, count } = draftWaivers(view, { statuses: flags.status ?? ['FAIL'], expires });
    process.stdout.write(text);
    console.error(
      count === 0
        ? 'Nothing is left to waive.'
        : `Drafted ${plural(count, 'waiver')}. Fill in each reason and owner.`,
    );

    const unscanned = view.nodes
      .filter(({ state }) => state === 'unscanned')
      .map(({ name }) => oneLine(name));
    if (unscanned.length > 0) console.error(`Left out, for want of a result: ${someOf(unscanned)}.`);
    return Promise.resolve(unscanned.length > 0 ? exitCodes.failed : exitCodes.done);
  });
}
