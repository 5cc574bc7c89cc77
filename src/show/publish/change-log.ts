import type { Logger } from 'pino';
import { isFuture } from '../../core/model/clock.js';
import {
  findCompleteSince,
  listChangesApartFrom,
  noHistory,
  toPastChanges,
  type History,
  type PastChange,
} from '../../core/model/history.js';
import { groupBy } from '../../core/model/maps.js';
import type { Change } from '../../core/model/record.js';
import { toOneLine } from '../../core/model/text.js';
import { findRule } from '../../decide/rules/rules.js';
import { viewChange } from '../../decide/view/changes.js';
import { toFixByReplacement } from '../../decide/view/past.js';
import { readClock, type Results } from '../../decide/view/results.js';
import { describeChange } from '../contract/describe.js';
import { nameOffender } from '../contract/offender-words.js';

/**
 * Logs a line for each regression, fix and new offender, beginning with those that no earlier leader logged.
 * A line names what changed and has no evidence, since logs are shipped to where others read them.
 */
export class ChangeLog {
  readonly #results: Results;
  readonly #log: Logger;
  /** By node. The empty name stands for the fixes by replacement, which no node's record has. */
  readonly #loggedUntil: Map<string, number>;
  #episodes = noHistory.episodes;

  constructor(results: Results, log: Logger) {
    this.#results = results;
    this.#log = log;
    const history = results.history?.() ?? noHistory;
    this.#loggedUntil = new Map(Object.entries(history.loggedUntil ?? {}));
    for (const [name, changes] of groupBy(listChangesApartFrom(history, results.records), ({ node }) => node))
      this.#logNew(name, changes);
    for (const name of [...results.records.keys(), '']) this.notice(name);
  }

  /** A listener for the store. */
  readonly notice = (name: string): void => {
    const record = this.#results.records.get(name);
    const { episodes } = this.#results.history?.() ?? noHistory;
    if (record && findCompleteSince(record) > (this.#loggedUntil.get(name) ?? 0) + 1)
      this.#log.warn(
        { event: 'overflow', cluster: this.#results.cluster, node: name },
        'More changed at once than the store keeps, so only the latest and the most urgent changes are logged.',
      );
    if (record) this.#logNew(name, toPastChanges(record));
    if (episodes !== this.#episodes) this.#logNew('', episodes.flatMap(toFixByReplacement));
    this.#episodes = episodes;
  };

  /** Notes in the history how far the log has come, so that the next leader goes on from there. */
  readonly noteProgress = (history: History): History => {
    const departed = new Set(['', ...history.changes.map(({ node }) => node)]);
    for (const name of this.#loggedUntil.keys())
      if (!departed.has(name) && !this.#results.records.has(name)) this.#loggedUntil.delete(name);
    return this.#loggedUntil.size > 0
      ? { ...history, loggedUntil: Object.fromEntries(this.#loggedUntil) }
      : history;
  };

  #logNew(name: string, changes: readonly PastChange[]): void {
    const since = this.#loggedUntil.get(name) ?? 0;
    const last = changes.reduce((latest, { change }) => Math.max(latest, change.at), 0);
    // After a step back of the clock, the store has dated the earlier changes anew.
    const isRedated = last < since && isFuture(since, readClock(this.#results));
    if (last > (isRedated ? 0 : since)) this.#loggedUntil.set(name, last);
    for (const past of changes)
      if (isRedated ? past.change.at === last : past.change.at > since)
        logChange(past, this.#results, this.#log);
  }
}

const eventWords = {
  regression: 'regressed on',
  fix: 'was fixed for',
  new_offender: 'has a new offender,',
  worse_offender: 'has an offender that got worse,',
};

function logChange({ node, group, change }: PastChange, results: Results, log: Logger): void {
  if (change.kind === 'changed' || change.kind === 'benchmark') return;
  const { id, rule } = change.control;
  const event = nameEvent(change);
  const offender =
    change.kind === 'offender' ? { ...change.offender, detail: undefined, firstSeen: undefined } : undefined;
  const severity = (offender ?? findRule(rule))?.severity;
  const described = describeChange(node, viewChange(change, results.policy()), group);
  const where = offender ? nameOffender(offender) : node || `node group ${group}`;
  log.info(
    { event, cluster: results.cluster, ...described, rule, severity, offender },
    toOneLine(`${id} ${eventWords[event]} ${where}`),
  );
}

function nameEvent({ kind, from, to }: Change): keyof typeof eventWords {
  if (kind !== 'offender') return kind === 'mended' ? 'fix' : 'regression';
  return to === 'ABSENT' ? 'fix' : from === 'ABSENT' ? 'new_offender' : 'worse_offender';
}
