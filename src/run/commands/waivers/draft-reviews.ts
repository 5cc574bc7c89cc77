import { plural } from '../../../core/model/text.js';
import { draftText } from '../../../show/report/drafts/entry.js';
import { reviewEntries } from '../../../show/report/drafts/reviews.js';
import type { CommandContext, ExitCode } from '../definition.js';
import { dayOf, printDraft } from './print-draft.js';

const advice =
  'Check each control. Write the verdict (pass, fail or not-applicable), the reason and the reviewer.';

export function run(context: CommandContext): Promise<ExitCode> {
  return printDraft(context, (view, expires) => {
    const entries = reviewEntries(view, dayOf(view.at), expires);
    const taken = view.reviews.map(({ review }) => review.id);
    // It is appended to a file, which may lack its last newline, and may have the key already.
    if (entries.length === 0)
      return { text: taken.length > 0 ? '' : '\nreviews: []\n', said: 'Nothing is left to review.' };
    const joining =
      taken.length > 0 ? ' Move them into the file\'s first "reviews:" list, and delete the second.' : '';
    return {
      text: `\n${draftText('reviews', advice, entries, taken)}`,
      said: `Drafted ${plural(entries.length, 'review')}. Fill in each verdict, reason and reviewer.${joining}`,
    };
  });
}
