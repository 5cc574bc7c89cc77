import { buildControlKey, compareControls, pickCheck } from '../../core/model/control.js';
import { ExpectedError } from '../../core/model/errors.js';
import type { ArchiveGap } from '../../core/model/gap.js';
import { matchesAny } from '../../core/model/globs.js';
import type { Episode } from '../../core/model/history.js';
import { countBy } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { ControlRef } from '../../core/model/record.js';
import type { Decision, Review, Waiver } from '../../core/model/waiver.js';
import type { Policy } from '../../decide/view/policy.js';
import type { Results } from '../../decide/view/results.js';
import { coversControl } from '../../decide/waivers/covers.js';
import type { MappedRequirement } from '../../decide/waivers/mapping-file.js';
import { formatFilter, matchesControl, matchesNode, requireMatch } from '../analysis/filter.js';
import { matchRequirement } from '../analysis/requirements.js';
import { describeId, toIso } from '../contract/describe.js';
import {
  controlOutcomes,
  countSeconds,
  type Audit,
  type AuditControl,
  type AuditEpisode,
  type AuditRequirement,
  type AuditScope,
  type AuditSettings,
  type AuditSummary,
  type Coverage,
  type Period,
  type Span,
} from './audit.js';
import { ControlLedger, type ControlRow } from './control-ledger.js';
import { NodeTracker } from './node-tracker.js';

/** Listens to a replay, and accounts for the period. */
export class Auditor {
  readonly #period: Period;
  readonly #scope: AuditScope;
  readonly #tracker: NodeTracker;
  readonly #gaps: ArchiveGap[] = [];
  readonly #waivers = new ValidityIntervals<Waiver>();
  readonly #reviews = new ValidityIntervals<Review>();
  readonly #settings = new ValidityIntervals<AuditSettings>();
  #policy: Policy | undefined;

  constructor(period: Period, scope: AuditScope = {}) {
    this.#period = period;
    this.#tracker = new NodeTracker(period, scope.filter?.group);
    this.#scope = scope;
  }

  /** With no names, anything may have changed. */
  onChange(
    at: number,
    results: Results & { readonly openEpisodes: readonly Episode[] },
    names?: readonly string[],
  ): void {
    if (!results.inventory.known) return this.onGap({ from: at, to: Infinity, cause: 'nodes_unknown' });
    this.#endGap(at);
    if (!this.#policy) this.#tracker.episodes.resume(results.openEpisodes);
    this.#tracker.see(at, results, names);
    if (results.policy() === this.#policy) return;
    const { waivers, reviews, staleAfter, clusterStaleAfter, enforce } = (this.#policy = results.policy());
    this.#waivers.set(waivers, at);
    this.#reviews.set(reviews, at);
    this.#settings.set(
      [{ staleAfterSeconds: staleAfter / 1000, clusterStaleAfterSeconds: clusterStaleAfter / 1000, enforce }],
      at,
    );
  }

  onGap(gap: ArchiveGap): void {
    const last = this.#gaps.at(-1);
    if (last?.to === Infinity && last.cause === gap.cause) return;
    this.#endGap(gap.from);
    this.#gaps.push(gap);
    this.#tracker.beginGap(gap.from);
  }

  finish(about: Pick<Audit, 'archive' | 'generatedAt'>): Audit {
    const period = this.#period;
    const { filter = {}, mapping } = this.#scope;
    const { ledger: nodes, controls: ledger } = this.#tracker;
    this.#tracker.finish(period.to);
    const gaps = this.#gaps
      .map(({ from, to, cause }) => ({
        from: Math.max(from, period.from),
        to: Math.min(to, period.to),
        cause,
      }))
      .filter(({ from, to }) => from < to);
    const { total, groups } = nodes.sumUp(gaps.reduce((sum, { from, to }) => sum + to - from, 0));
    const groupNames = groups.map(({ group }) => group);
    const allRows = ledger.finish().sort((a, b) => compareControls(getName(a), getName(b)));
    requireMatch('group', filter.group, this.#tracker.episodes.groupNames);
    const [ids, rules] = [allRows.flat().map(({ id }) => id), allRows.flat().map(({ rule }) => rule)];
    requireMatch('control', filter.control, ids);
    requireMatch('rule', filter.rule, rules);

    const rows = allRows.filter((row) => row.some((name) => matchesControl(filter, name)));
    if (rows.length === 0 && (filter.control ?? filter.rule))
      throw new ExpectedError(`There are no results for ${formatFilter(filter)}.`);
    const names = rows.flat();
    const keys = new Set(names.map(buildControlKey));
    const isOfWanted = ({ group, control }: Episode): boolean =>
      matchesNode(filter, { name: '', group: group === clusterNodeName ? '' : group }) &&
      (keys.has(buildControlKey(control)) || matchesControl(filter, control));
    const isRelevant = (one: Pick<Decision, 'scope'>): boolean =>
      formatFilter(filter) === '' ||
      (names.some((name) => coversControl(one, name)) &&
        groupNames.some((group) => matchesAny(one.scope.groups, group)));
    const found = {
      from: toIso(period.from),
      to: toIso(period.to),
      requirements: mapping?.map((requirement) => describeRequirement(requirement, allRows, ledger)),
      controls: rows.map((row) => describeRow(row, ledger)),
      gaps: gaps.map(({ from, to, cause }) => ({ from: toIso(from), to: toIso(to), cause })),
      groups,
      episodes: this.#tracker.episodes.listSince(period.from, isOfWanted),
    };
    return {
      cluster: this.#policy?.cluster ?? '',
      ...about,
      filter: formatFilter(filter) || undefined,
      summary: summarizeAudit(total, found),
      ...found,
      timeline: nodes.listSlices(found.episodes),
      waivers: this.#waivers.listWithin(period).filter(isRelevant),
      reviews: this.#reviews.listWithin(period).filter(isRelevant),
      settings: this.#settings.listWithin(period),
      nodes,
    };
  }

  #endGap(at: number): void {
    const last = this.#gaps.at(-1);
    if (last && last.to > at) this.#gaps[this.#gaps.length - 1] = { ...last, to: at };
  }
}

function summarizeAudit(
  coverage: Coverage,
  { from, gaps, controls, episodes }: Pick<Audit, 'from' | 'gaps' | 'controls' | 'episodes'>,
): AuditSummary {
  const count = (holds: (episode: AuditEpisode) => boolean): number => episodes.filter(holds).length;
  const times = episodes.flatMap(({ secondsToMend }) => secondsToMend ?? []).sort((a, b) => a - b);
  const middle = times.slice(Math.floor((times.length - 1) / 2), Math.floor(times.length / 2) + 1);
  return {
    controls: countBy(controlOutcomes, controls, ({ outcome }) => outcome),
    ...coverage,
    gapSeconds: gaps.reduce((sum, gap) => sum + countSeconds(gap), 0),
    openAtStart: count(({ openedAt }) => openedAt < from),
    opened: count(({ openedAt }) => openedAt >= from),
    closed: count(({ closedAt }) => closedAt !== undefined),
    mended: times.length,
    openAtEnd: count(({ outcome }) => outcome === 'open'),
    waivedAtEnd: count(({ outcome }) => outcome === 'waived'),
    medianSecondsToMend: times.length > 0 ? middle.reduce((a, b) => a + b) / middle.length : undefined,
    longestSecondsToMend: times.at(-1),
  };
}

const getName = (row: ControlRow): ControlRef => row.at(-1) as ControlRef;

function describeRow(row: ControlRow, ledger: ControlLedger): AuditControl {
  const name = getName(row);
  return {
    ...describeId(name),
    title: name.title,
    check: pickCheck(name),
    rule: name.rule,
    ...ledger.sumUp([row]),
    alsoKnownAs: row.slice(0, -1).map(describeId),
  };
}

/** By all of its controls, whichever the audit lists. */
function describeRequirement(
  requirement: MappedRequirement,
  rows: readonly ControlRow[],
  ledger: ControlLedger,
): AuditRequirement {
  const { matched, unmatched } = matchRequirement(requirement, rows, (row) => row);
  const { outcome, ...times } = ledger.sumUp(matched);
  const covered = matched.length > 0;
  return {
    id: requirement.id,
    title: requirement.title,
    outcome: !covered ? 'not_covered' : outcome === 'held' && unmatched.length > 0 ? 'incomplete' : outcome,
    covered,
    ...times,
    controls: matched.map((row) => describeId(getName(row))),
    unmatched,
  };
}

interface ValidityInterval<Item> {
  readonly item: Item;
  readonly from: number;
  to?: number;
}

/** From when to when each wording of a waiver, a review or the settings stood. */
class ValidityIntervals<Item extends object & { endsAt?: number; reviewed?: string }> {
  readonly #all: ValidityInterval<Item>[] = [];
  #current = new Map<string, ValidityInterval<Item>>();

  set(items: readonly Item[], at: number): void {
    const next = new Map<string, ValidityInterval<Item>>();
    for (const item of items) {
      const key = JSON.stringify(item);
      const interval = this.#current.get(key) ?? { item, from: at };
      if (!this.#current.delete(key)) this.#all.push(interval);
      next.set(key, interval);
    }
    for (const interval of this.#current.values()) interval.to = at;
    this.#current = next;
  }

  listWithin(period: Period): (Omit<Item, 'endsAt'> & Span)[] {
    return this.#all.flatMap((interval) => {
      const { endsAt = Infinity, ...item } = interval.item;
      const from = Math.max(interval.from, period.from, Date.parse(item.reviewed ?? '') || 0);
      const to = Math.min(interval.to ?? Infinity, endsAt, period.to);
      return from < to ? [{ ...item, from: toIso(from), to: toIso(to) }] : [];
    });
  }
}
