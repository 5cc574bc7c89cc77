import { z } from 'zod';
import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { ExpectedError, UsageError } from '../../../core/model/errors.js';
import { oneLine, plural, someOf } from '../../../core/model/text.js';
import { draftWaivers } from '../../../decide/waivers/draft.js';
import { endOfDay, parseDay } from '../../../decide/waivers/expiry-date.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { withStoredView } from '../stored-view.js';

const defaultTerm = 90 * 24 * 3_600_000;

export function run(context: CommandContext): Promise<ExitCode> {
  const flags = parseFlags(context.flags, {
    status: z.preprocess(
      (given) => value.list.parse(given ?? 'FAIL'),
      z.array(value.choice('FAIL', 'ERROR', 'WARN')),
    ),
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
    const taken = view.waivers.map(({ waiver }) => waiver.id);
    const { text, count } = draftWaivers(view.nodes, { statuses: flags.status, expires, taken });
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
