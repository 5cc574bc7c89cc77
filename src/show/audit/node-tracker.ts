import { getOrInsert } from '../../core/model/maps.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import type { NodeState } from '../../core/model/status.js';
import {
  haveSameDecisions,
  joinRecord,
  type Moment,
  type RecordedNode,
} from '../../decide/episodes/cohorts.js';
import { findCoverage, viewNode } from '../../decide/view/node-view.js';
import { findNode, listNodeNames, type Results } from '../../decide/view/results.js';
import { matchesNode, type Filter } from '../analysis/filter.js';
import type { Period } from './audit.js';
import { ControlLedger, type NodeProfile } from './control-ledger.js';
import { EpisodeLog } from './episode-log.js';
import { NodeLedger } from './node-ledger.js';
import { NodeLifetime, unknown } from './node-lifetime.js';

interface TrackedNode {
  current: RecordedNode;
  /** Both are undefined while the node is in no group that was asked about. */
  lifetime?: NodeLifetime | undefined;
  profile?: NodeProfile | undefined;
  /** When the node's state changes though nothing happens. */
  deadline: number;
}

const day = 24 * 3_600_000;

/** Follows each node through a replay, and tells the three accounts whenever it changes, or its result ages. */
export class NodeTracker {
  readonly ledger: NodeLedger;
  readonly controls: ControlLedger;
  readonly episodes = new EpisodeLog();
  readonly #isWanted: (node: { name: string; group: string }) => boolean;
  readonly #nodes = new Map<string, TrackedNode>();
  /** The UIDs of records whose node is gone, and accounted for. */
  readonly #departed = new Map<string, string>();
  /** One node's view serves all that are alike, until the day ends or the policy changes. */
  readonly #viewed = new Map<unknown, { node: RecordedNode; state: NodeState; profile: NodeProfile }[]>();
  #moment: Moment | undefined;
  #deadline = Infinity;
  #gapSince: number | undefined;

  constructor(period: Period, group: Filter['group']) {
    this.ledger = new NodeLedger(period);
    this.controls = new ControlLedger(period);
    this.#isWanted = (node) => matchesNode({ group }, node);
  }

  see(at: number, results: Results, names: readonly string[] | undefined): void {
    this.#passTime(at);
    const { inventory, records } = results;
    const moment = { now: at, policy: results.policy(), objectsSeenAt: results.objectsSeenAt?.() };
    if (!names) {
      this.#viewed.clear();
      this.#deadline = Infinity;
    }
    for (const name of names ?? new Set([...this.#nodes.keys(), ...listNodeNames(results)])) {
      const record = records.get(name);
      this.#seeNode(name, findNode(name, record, inventory), record, moment);
    }
    if (!names) for (const { current } of this.#nodes.values()) this.episodes.invalidate(current);
    this.#gapSince = undefined;
    this.#settle(moment);
  }

  /** Until the next `see`, no node is covered. */
  beginGap(at: number): void {
    this.#passTime(at);
    this.#gapSince ??= at;
    for (const { lifetime } of this.#nodes.values()) lifetime?.enter(unknown, at);
    this.controls.settle(at, { isGap: true });
  }

  finish(at: number): void {
    this.#passTime(at);
    for (const { lifetime } of this.#nodes.values()) lifetime?.end(at, { deleted: false });
  }

  #seeNode(name: string, node: ScanNode | undefined, record: NodeRecord | undefined, moment: Moment): void {
    const at = moment.now;
    let tracked = this.#nodes.get(name);
    if (tracked && tracked.current.node.uid !== node?.uid) {
      const { current, lifetime, profile } = tracked;
      // After a gap, the node's record may hold a scan that the archive has not seen.
      if (record?.uid === current.node.uid) lifetime?.count(record.scan);
      lifetime?.end(at, { deleted: true });
      this.controls.replace(profile, undefined);
      this.episodes.replace(current, undefined, moment);
      this.#nodes.delete(name);
      this.#departed.set(name, current.node.uid);
      tracked = undefined;
    }
    if (!record) this.#departed.delete(name);
    else if (record.uid !== node?.uid) this.#seeLeftover(record, at);
    if (!node) return;
    const current = joinRecord(node, record);
    this.episodes.replace(tracked?.current, current, moment);
    if (tracked) tracked.current = current;
    else this.#nodes.set(name, (tracked = { current, deadline: at }));
    this.#account(tracked, moment);
  }

  /** Of a node that came and went within a gap, only its record tells. */
  #seeLeftover({ node: name, uid, group = '', scan, attempt }: NodeRecord, at: number): void {
    if (this.#departed.get(name) === uid) return;
    this.#departed.set(name, uid);
    const from = scan?.firstAt ?? attempt?.at;
    const isInGap = from !== undefined && from >= (this.#gapSince ?? at) && from <= at;
    if (!isInGap || !this.#isWanted({ name, group })) return;
    const lifetime = new NodeLifetime(this.ledger, { name, uid, group }, from);
    lifetime.count(scan);
    lifetime.end(at, { deleted: true });
  }

  #account(tracked: TrackedNode, moment: Moment): NodeState {
    const { now, policy, objectsSeenAt } = moment;
    const { current } = tracked;
    const coverage = findCoverage(current.node, current.record, policy, now, objectsSeenAt);
    tracked.deadline = coverage.validUntil;
    this.#deadline = Math.min(this.#deadline, tracked.deadline);
    const isWanted = this.#isWanted(current.node);
    if (isWanted) {
      // A node that came during a gap was there, unchecked, from then on.
      const from = Math.min(now, Math.max(this.#gapSince ?? now, current.node.createdAt));
      tracked.lifetime ??= new NodeLifetime(this.ledger, current.node, from);
      tracked.lifetime.see(current, coverage, now);
    } else if (tracked.lifetime) {
      tracked.lifetime.end(now, { deleted: false });
      tracked.lifetime = undefined;
    }
    const profile = isWanted ? this.#findProfile(current, coverage.state, moment) : undefined;
    tracked.profile = this.controls.replace(tracked.profile, profile);
    return coverage.state;
  }

  #findProfile(one: RecordedNode, state: NodeState, moment: Moment): NodeProfile {
    const { node, record } = one;
    const outcomes = record?.scan?.outcomes;
    // `_cluster`'s offenders may change while its outcomes stay.
    const viewed = node.name === clusterNodeName ? [] : getOrInsert(this.#viewed, outcomes, () => []);
    const alike = viewed.find((other) => other.state === state && haveSameDecisions(one, other.node, moment));
    if (alike) return alike.profile;
    const profile = this.controls.describe(
      viewNode(node, record, moment.policy, moment.now, moment.objectsSeenAt),
      outcomes,
    );
    viewed.push({ node: one, state, profile });
    return profile;
  }

  #settle(moment: Moment): void {
    this.episodes.settle((this.#moment = moment));
    this.controls.settle(moment.now);
  }

  /** Waivers and reviews begin and end at midnight. */
  #passTime(until: number): void {
    while (this.#moment && this.#gapSince === undefined) {
      const midnight = (Math.floor(this.#moment.now / day) + 1) * day;
      const now = Math.min(this.#deadline, midnight);
      if (now > until) return;
      const moment = { ...this.#moment, now };
      if (now === midnight) this.#viewed.clear();
      this.#deadline = Infinity;
      for (const tracked of this.#nodes.values()) {
        const state =
          now === midnight || tracked.deadline <= now ? this.#account(tracked, moment) : undefined;
        // Going stale opens and closes nothing.
        if (state === 'fresh' || now === midnight) this.episodes.invalidate(tracked.current);
        this.#deadline = Math.min(this.#deadline, tracked.deadline);
      }
      this.#settle(moment);
    }
  }
}
