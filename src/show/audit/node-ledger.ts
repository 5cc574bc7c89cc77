import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { compareText } from '../../core/model/control.js';
import { getOrInsert } from '../../core/model/maps.js';
import { clusterNodeName } from '../../core/model/node.js';
import { toIso } from '../contract/describe.js';
import type { Audit, AuditEpisode, AuditNode, Coverage, Lapse, Period, Slice } from './audit.js';

type NodeName = Pick<AuditNode, 'name' | 'group'>;
type Times = Record<'fresh' | 'uncovered' | 'skipped', number>;
/** `unknown` is the part of `uncovered` that lies in gaps. */
type Sums = Times & { unknown: number; nodes: number; neverCovered: number };

const hour = 3_600_000;
const maxSlices = 120;
const batchSize = 1000;
const createTimes = (): Times => ({ fresh: 0, uncovered: 0, skipped: 0 });
const createSums = (): Sums => ({ ...createTimes(), unknown: 0, nodes: 0, neverCovered: 0 });

/** Lists the nodes, and adds up their time by group and along the period. `_cluster` is only listed. */
export class NodeLedger implements Iterable<AuditNode> {
  readonly period: Period;
  readonly #width: number;
  readonly #slices = Array.from({ length: maxSlices }, createTimes);
  readonly #groups = new Map<string, Sums>();
  readonly #total = createSums();
  /** A year of an autoscaled cluster has too many nodes to hold as objects. */
  readonly #deflated: Buffer[] = [];
  readonly #latest: AuditNode[] = [];

  constructor(period: Period) {
    this.period = period;
    this.#width = (period.to - period.from) / maxSlices;
  }

  /** A stretch of one node, within the period. */
  addTime({ name, group }: NodeName, state: Lapse['state'] | 'fresh', from: number, to: number): void {
    if (name === clusterNodeName) return;
    const category = state === 'fresh' || state === 'skipped' ? state : 'uncovered';
    for (const sums of this.#listSums(group)) {
      sums[category] += to - from;
      if (state === 'unknown') sums.unknown += to - from;
    }
    const [first, last] = [(from - this.period.from) / this.#width, (to - this.period.from) / this.#width];
    for (let index = Math.floor(first); index < last; index++) {
      const slice = this.#slices[index];
      if (slice) slice[category] += Math.min(last, index + 1) - Math.max(first, index);
    }
  }

  addNode(node: AuditNode): void {
    if (this.#latest.push(node) === batchSize)
      this.#deflated.push(deflateRawSync(JSON.stringify(this.#latest.splice(0)), { level: 1 }));
    if (node.name === clusterNodeName) return;
    const isNeverCovered = node.coveredSeconds === 0 && node.lapses.some(({ state }) => state !== 'skipped');
    for (const sums of this.#listSums(node.group)) {
      sums.nodes++;
      sums.neverCovered += Number(isNeverCovered);
    }
  }

  *[Symbol.iterator](): Iterator<AuditNode> {
    for (const batch of this.#deflated) yield* JSON.parse(inflateRawSync(batch).toString()) as AuditNode[];
    yield* this.#latest;
  }

  /** `gapTime` is how much of the period the archive knows nothing of. */
  sumUp(gapTime: number): { total: Coverage; groups: Audit['groups'] } {
    const knownShare = 1 - gapTime / (this.period.to - this.period.from);
    const describe = ({ nodes, neverCovered, fresh, uncovered, unknown, skipped }: Sums): Coverage => ({
      nodes,
      neverCovered,
      nodeHours: (fresh + uncovered) / hour,
      coveredNodeHours: fresh / hour,
      skippedNodeHours: skipped / hour,
      coveredShare:
        Math.min(fresh / (fresh + uncovered), (knownShare * fresh) / (fresh + uncovered - unknown)) || 0,
    });
    const groups = [...this.#groups].sort(([a], [b]) => compareText(a, b));
    return {
      total: describe(this.#total),
      groups: groups.map(([group, sums]) => ({ group, ...describe(sums) })),
    };
  }

  listSlices(episodes: readonly AuditEpisode[]): Slice[] {
    const toEdge = (index: number): string => toIso(Math.round(this.period.from + index * this.#width));
    return this.#slices.map((nodes, index) => {
      const [from, to] = [toEdge(index), toEdge(index + 1)];
      const open = episodes.filter(({ openedAt, closedAt = to }) => openedAt < to && closedAt > from);
      return { from, to, ...nodes, episodes: open.length };
    });
  }

  #listSums(group: string): Sums[] {
    return [this.#total, getOrInsert(this.#groups, group, createSums)];
  }
}
