import { clusterNodeName } from '../../core/model/node.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { iso } from '../contract/describe.js';
import type { AuditNode, Lapse, Period } from './audit.js';
import { NodeHours } from './node-hours.js';
import { Spool } from './spool.js';

export interface Condition {
  readonly state: Lapse['state'] | 'fresh';
  readonly reason: string;
}

export const unknown: Condition = { state: 'unknown', reason: '' };

type Identity = Pick<AuditNode, 'name' | 'uid' | 'group'>;

export interface Life {
  node: Identity;
  readonly from: number;
  condition: Condition;
  since: number;
  /** The last two that were counted. A rival writer may be one scan behind. */
  runs: readonly string[];
  scans: number;
  covered: number;
  readonly lapses: Lapse[];
}

/** Every node from its coming to its going, cut to the period. */
export class Lives {
  readonly ended = new Spool<AuditNode>();
  readonly hours: NodeHours;
  readonly #period: Period;

  constructor(period: Period) {
    this.#period = period;
    this.hours = new NodeHours(period);
  }

  /** Nothing is known of it until it is first seen. */
  begin(node: Identity, from: number): Life {
    return { node, from, condition: unknown, since: from, runs: [], scans: 0, covered: 0, lapses: [] };
  }

  see(life: Life, { node, state, reason, scan }: NodeView, at: number): void {
    this.enter(life, { state, reason }, at);
    life.node = node;
    this.count(life, scan);
  }

  count(life: Life, scan: NodeView['scan']): void {
    if (!scan || scan.at < this.#period.from || life.runs.includes(scan.run)) return;
    life.runs = [...life.runs.slice(-1), scan.run];
    life.scans++;
  }

  enter(life: Life, condition: Condition, at: number): void {
    if (condition.state === life.condition.state && condition.reason === life.condition.reason) return;
    this.#account(life, at);
    life.condition = condition;
    life.since = at;
  }

  end(life: Life, at: number, { deleted }: { deleted: boolean }): void {
    if (at < this.#period.from) return;
    this.#account(life, at);
    const { node, scans, covered, lapses } = life;
    const { name, uid, group } = node;
    const span = { from: iso(Math.max(life.from, this.#period.from)), to: iso(at) };
    this.ended.push({ name, uid, group, ...span, deleted, scans, coveredSeconds: covered / 1000, lapses });
    if (name !== clusterNodeName)
      this.hours.addNode(group, covered === 0 && lapses.some(({ state }) => state !== 'skipped'));
  }

  #account(life: Life, to: number): void {
    const from = Math.max(life.since, this.#period.from);
    if (to <= from) return;
    const { state, reason } = life.condition;
    if (state === 'fresh') life.covered += to - from;
    else life.lapses.push({ from: iso(from), to: iso(to), state, reason });
    const standing = state === 'fresh' || state === 'skipped' ? state : 'uncovered';
    if (life.node.name !== clusterNodeName) this.hours.addTime(life.node.group, standing, from, to);
  }
}
