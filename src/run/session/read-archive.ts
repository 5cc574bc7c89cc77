import type { Context } from '../../core/config/context.js';
import { ExpectedError } from '../../core/model/errors.js';
import { gapWords, type ArchiveGap } from '../../core/model/gap.js';
import { noHistory, type History } from '../../core/model/history.js';
import type { ReadEvidence } from '../../core/model/result.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { viewResults } from '../../decide/view/results.js';
import { createNoArchiveError, listArchive, readChainEnd } from '../../keep/archive/listing.js';
import type { ObjectStorage } from '../../keep/archive/object-storage.js';
import { openObjectStorage } from '../../keep/archive/open-storage.js';
import { replay, type Replayed, type ReplayListener } from '../../keep/archive/replay.js';
import { ArchivedState } from '../../keep/archive/state.js';
import type { Audit, AuditScope } from '../../show/audit/audit.js';
import { Auditor } from '../../show/audit/auditor.js';
import { toIso } from '../../show/contract/describe.js';

export interface PastView {
  readonly view: ClusterView;
  readonly evidence: ReadEvidence;
  /** Where the results are, as messages name it. */
  readonly source: string;
  readonly problems: string[];
}

/** The view as it was, under the waivers and settings of then. In a gap it is the last one known, with nothing fresh. */
export async function viewAt({ options }: Pick<Context, 'options'>, at: number): Promise<PastView> {
  const storage = await openObjectStorage(options);
  let gap: ArchiveGap | undefined;
  const listener: ReplayListener = {
    onGap: (next) => void (gap = { ...next, from: gap?.from ?? next.from }),
    onChange: () => void (gap = undefined),
  };
  const replayed = await replay(await listArchive(storage), { from: at, to: at }, listener);
  const state = requireState(storage, replayed, `of ${toIso(at)}`);

  const { cluster, inventory, records, evidence, policy, objectsSeenAt } = state;
  const source = `the archive ${storage.description} at ${toIso(at)}`;
  // One day of the archive lacks the changes of the nodes that were deleted before.
  const history = (): History => ({ ...noHistory, completeSince: at });
  const results = { cluster, inventory, records, policy, history };
  if (!gap || gap.from === at)
    return { view: viewResults({ ...results, objectsSeenAt }, at), evidence, source, problems: [] };

  const nothingFresh = { ...policy(), staleAfter: -Infinity, clusterStaleAfter: -Infinity };
  const view = viewResults({ ...results, policy: () => nothingFresh }, at);
  const problem = `${toIso(at)} is in a gap: ${gapWords[gap.cause]}. What is shown is from ${toIso(gap.from)}, and none of it counts as a pass.`;
  return { view: { ...view, nodesKnown: false }, evidence, source, problems: [problem] };
}

/** The period ends now unless `to` says otherwise, since nothing tells a dead exporter from one that has yet to write. */
export async function auditArchive(
  { options, signal }: Pick<Context, 'options' | 'signal'>,
  { from, to: askedTo, ...scope }: AuditScope & { from: number; to?: number | undefined },
  now: number,
): Promise<Audit> {
  const storage = await openObjectStorage(options);
  const listing = await listArchive(storage);
  // This machine's clock may be behind the exporter's.
  const { last: newest } = askedTo !== undefined && askedTo > now ? await readChainEnd(listing) : {};
  const to = Math.min(askedTo ?? now, Math.max(now, newest ? Date.parse(newest.header.until) : now));
  if (from >= to) throw new ExpectedError(`Nothing is known since ${toIso(from)}, which is in the future.`);

  const auditor = new Auditor({ from, to }, scope);
  const replayed = await replay(listing, { from, to }, auditor, signal);
  requireState(storage, replayed, `until ${toIso(to)}`);
  const { path = '', hash = '' } = replayed.last ?? {};
  const breaks = replayed.breaks.map(({ cause, message, isRecorded }) => ({
    cause,
    message,
    recorded: isRecorded,
  }));
  const archive = { place: storage.description, lastSegment: path, sha256: hash, breaks };
  return auditor.finish({ archive, generatedAt: toIso(now) });
}

function requireState(
  storage: ObjectStorage,
  { state, last, breaks }: Replayed,
  when: string,
): ArchivedState {
  if (state) return state;
  if (!last && breaks.length === 0) throw createNoArchiveError(storage);
  const why = breaks[0]?.message ?? `The archive begins at ${last?.header.from}.`;
  throw new ExpectedError(`Nothing is known ${when}. ${why}`);
}
