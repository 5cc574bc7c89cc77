import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { ExpectedError, UsageError } from '../../../core/model/errors.js';
import { oneLine, someOf } from '../../../core/model/text.js';
import type { ClusterView } from '../../../decide/view/cluster-view.js';
import { endOfDay, parseDay } from '../../../decide/waivers/expiry-date.js';
import { defaultTerm } from '../../../show/report/drafts/entry.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { withStoredView } from '../stored-view.js';

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** What `waivers draft` and `reviews draft` share. `said` goes to stderr, so that the draft can be redirected. */
export function printDraft(
  context: CommandContext,
  draft: (view: ClusterView, expires: string) => { text: string; said: string },
): Promise<ExitCode> {
  const flags = parseFlags(context.flags, { expires: value.text.optional() });
  const expires = parseDay(flags.expires ?? dayOf(Date.now() + defaultTerm));
  if (endOfDay(expires) <= Date.now())
    throw new UsageError(`--expires ${expires} has passed. Give a day to come.`);

  return withStoredView(context, ({ view, source }) => {
    if (!view.nodes.some(({ scan }) => scan))
      throw new ExpectedError(
        `There are no results in ${source} to draft from. Run: kube-bench-exporter scan`,
      );
    const { text, said } = draft(view, expires);
    process.stdout.write(text);
    console.error(said);
    const unscanned = view.nodes
      .filter(({ state }) => state === 'unscanned')
      .map(({ name }) => oneLine(name));
    if (unscanned.length > 0) console.error(`Left out, for want of a result: ${someOf(unscanned)}.`);
    return Promise.resolve(unscanned.length > 0 ? exitCodes.failed : exitCodes.done);
  });
}
