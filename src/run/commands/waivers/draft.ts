import { parseFlags } from '../../../core/config/parse-flags.js';
import { plural } from '../../../core/model/text.js';
import { draftText } from '../../../show/report/drafts/entry.js';
import { waiverEntries } from '../../../show/report/drafts/waivers.js';
import type { CommandContext, ExitCode } from '../definition.js';
import { choices } from '../report/scope-values.js';
import { printDraft } from './print-draft.js';

const advice =
  'Delete what you mean to mend. For the rest, write the reason and the owner, and check the date.';

export function run(context: CommandContext): Promise<ExitCode> {
  const { status = ['FAIL'] } = parseFlags(context.flags, { status: choices('FAIL', 'ERROR', 'WARN') });
  return printDraft(context, (view, expires) => {
    const entries = waiverEntries(view, status, expires);
    const taken = view.waivers.map(({ waiver }) => waiver.id);
    // In place of their file, or as the chart's values, the draft would end them all.
    const joining =
      taken.length > 0
        ? ` The draft leaves out the ${plural(taken.length, 'waiver')} that you have. Add to that list, and do not replace it.`
        : '';
    const outcome =
      entries.length === 0
        ? 'Nothing is left to waive.'
        : `Drafted ${plural(entries.length, 'waiver')}. Fill in each reason and owner.`;
    return {
      text: draftText('waivers', advice, entries, taken),
      said: outcome + joining,
    };
  });
}
