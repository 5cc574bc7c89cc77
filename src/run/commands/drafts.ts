import { existsSync, readFileSync } from 'node:fs';
import { ExpectedError, UsageError } from '../../core/model/errors.js';
import { formatFirstFew, pluralize, toOneLine } from '../../core/model/text.js';
import type { Decisions } from '../../core/model/waiver.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { isOpen } from '../../decide/view/offenders.js';
import { readEntryText } from '../../decide/waivers/entry-file.js';
import { findEndOfDay, parseDay } from '../../decide/waivers/expiry-date.js';
import { parseWaivers } from '../../decide/waivers/parse-waivers.js';
import { placeholder } from '../../decide/waivers/waiver-schema.js';
import { listReviewEntries, listWaiverEntries } from '../../show/report/draft-entries.js';
import { mergeEntries } from '../../show/report/draft-merge.js';
import { buildFields, formatEntries, type DraftEntry } from '../../show/report/draft-text.js';
import type { CommandContext } from './definitions.js';
import { exitCodes, type ExitCode } from './outcome.js';
import { writeOutput } from './output.js';
import { openStoredView } from './stored-view.js';

const advice = {
  waivers: 'Delete what you mean to fix. For the rest, check the reason, the owner and the date.',
  reviews:
    'Check each control. Write the verdict (pass, fail or not-applicable), the reason and the reviewer.',
};

export function draftWaivers(context: CommandContext<'waivers draft'>): Promise<ExitCode> {
  const { status } = context.flags;
  return writeDraft(context, 'waivers', (view, written) => listWaiverEntries(view, status, written));
}

export function draftReviews(context: CommandContext<'reviews draft'>): Promise<ExitCode> {
  return writeDraft(context, 'reviews', listReviewEntries);
}

/** All but the draft goes to stderr, so that it can be redirected. */
async function writeDraft(
  context: CommandContext<'waivers draft'> | CommandContext<'reviews draft'>,
  list: keyof Decisions,
  listEntries: (view: ClusterView, written: Decisions) => DraftEntry[],
): Promise<ExitCode> {
  const { output, owner, reason } = context.flags;
  const expires = context.flags.expires === undefined ? undefined : parseDay(context.flags.expires);
  if (expires && findEndOfDay(expires) <= Date.now())
    throw new UsageError(`--expires ${expires} has passed. Give a day in the future.`);
  const isToFile = output !== '-' && output !== '/dev/stdout';
  const original = isToFile && existsSync(output) ? await readEntryText(output, 'waiver') : '';
  const written = parseUnfinished(original, output);

  const { view, source, exitCode } = await openStoredView(context);
  if (!view.nodes.some(({ scan }) => scan))
    throw new ExpectedError(`There are no results in ${source} to draft from. Run: kube-bench-exporter scan`);
  const entries = listEntries(view, written);
  const fields = buildFields(list, view.at, { owner, reason, expires });
  const inFile = written[list].map(({ id }) => id);
  const inForce = view[list].map((one) => ('waiver' in one ? one.waiver : one.review).id);
  const elsewhere = inForce.filter((id) => !inFile.includes(id));
  const text = formatEntries(entries, fields, [...inFile, ...inForce]);
  if (!isToFile) process.stdout.write(formatAlone(list, text, inForce.length > 0));
  else if (text || !original) {
    const merged = text ? mergeEntries(original, list, text) : `${list}: []\n`;
    if (parseUnfinished(merged, output)[list].length !== inFile.length + entries.length)
      throw new ExpectedError(
        `Could not add to the ${list} of ${output}. Leave out --output, and paste the draft in.`,
      );
    const lineEnd = original && readFileSync(output).includes('\r') ? '\r\n' : '\n';
    await writeOutput([merged.replaceAll('\n', lineEnd)], output);
  }

  const noun = list.slice(0, -1);
  const unfilled = Object.keys(fields).filter((key) => fields[key] === placeholder);
  const unscanned = view.nodes.flatMap(({ state, name }) => (state === 'unscanned' ? toOneLine(name) : []));
  const hasUnnamed = view.nodes.some(({ findings }) =>
    findings.some((one) => one.offenders?.omitted.some(isOpen)),
  );
  const notes = [
    text
      ? `Drafted ${pluralize(entries.length, noun)}${isToFile ? ` into ${output}` : ''}.`
      : `Nothing is left to ${list === 'waivers' ? 'waive' : 'review'}.`,
    text && unfilled.length > 0 && `Fill in each ${new Intl.ListFormat('en-GB').format(unfilled)}.`,
    // In place of their file, or as the chart's values, the draft would end them all.
    elsewhere.length > 0 &&
      `The draft leaves out the ${pluralize(elsewhere.length, noun)} that you have. Keep them in one list with it: --output adds to a file.`,
    list === 'waivers' &&
      hasUnnamed &&
      'Some offenders were only counted, and have no entry. Draft again once these waivers are in force.',
    unscanned.length > 0 && `Left out, for want of a result: ${formatFirstFew(unscanned)}.`,
  ];
  console.error(notes.filter(Boolean).join('\n'));
  return unscanned.length > 0 ? exitCodes.failed : exitCode;
}

/** An earlier draft's entries count, filled in or not. `pass` will do for any field that has a placeholder. */
function parseUnfinished(text: string, source: string): Decisions {
  const unfilled = new RegExp(`(?<=(verdict|reason|owner|reviewer)"?: ["']?)${placeholder}\\b`, 'g');
  return parseWaivers(text.replace(unfilled, 'pass'), source);
}

/** Reviews may be appended to a file, which may lack its last newline, and may have the key already. */
function formatAlone(list: keyof Decisions, entries: string, hasSome: boolean): string {
  const start = list === 'reviews' ? '\n' : '';
  if (!entries) return start && hasSome ? '' : `${start}${list}: []\n`;
  return `${start}# ${advice[list]}\n# Then run: kube-bench-exporter waivers check <file>\n${list}:\n${entries}`;
}
