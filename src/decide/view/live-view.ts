import { isFuture } from '../../core/model/clock.js';
import { Listeners } from '../../core/model/listeners.js';
import { setOrDelete } from '../../core/model/maps.js';
import { createPacer } from '../../core/model/pace.js';
import { viewCluster, type ClusterView } from './cluster-view.js';
import type { NodeView } from './node-view.js';
import { buildViewContext, listNodeNames, readClock, viewByName, type Results } from './results.js';
import { Tally } from './tally.js';

/** `before` is undefined for a node that came, `after` for one that went. */
type NodeChange = [name: string, before: NodeView | undefined, after: NodeView | undefined];

/** The view of a running daemon, as its outputs see it. */
export type ViewSource = Readonly<Pick<LiveView, 'nodes' | 'nodesKnown' | 'snapshot' | 'onNodeChange'>>;

const clockInterval = 500;

/** The view, kept current: a node is viewed again when it changes, or when its answer runs out. */
export class LiveView {
  readonly nodes = new Map<string, NodeView>();
  readonly #tally = new Tally();
  readonly #outdated = new Set<string>();
  readonly #listeners = new Listeners<NodeChange>();
  readonly onNodeChange = this.#listeners.add;
  nodesKnown = false;
  #validUntil = Infinity;
  #checkedAt = -Infinity;
  #snapshot: ClusterView | undefined;
  #updating: Promise<void> | undefined;

  constructor(
    private readonly results: Results,
    signal: AbortSignal,
  ) {
    const clock = setInterval(() => this.#expire(readClock(this.results)), clockInterval).unref();
    signal.addEventListener('abort', () => clearInterval(clock));
  }

  /** A snapshot's `nodes` and `controls` are the same arrays until something changes, so they can key a cache. */
  snapshot(): ClusterView {
    const at = readClock(this.results);
    if (this.#snapshot && at >= this.#snapshot.past.validUntil) this.#snapshot = undefined;
    this.#snapshot ??= viewCluster([...this.nodes.values()], buildViewContext(this.results, at), this.#tally);
    return { ...this.#snapshot, at };
  }

  /** Views one node again, or at all. Resolves when the view is current. */
  update(name?: string): Promise<void> {
    for (const one of name === undefined ? [...this.nodes.keys(), ...listNodeNames(this.results)] : [name])
      this.#outdated.add(one);
    return (this.#updating ??= Promise.resolve().then(() => this.#drain()));
  }

  async #drain(): Promise<void> {
    const pace = createPacer();
    // A set's iterator also yields what is added while it waits.
    for (const name of this.#outdated) {
      this.#outdated.delete(name);
      this.#replace(name, viewByName(name, this.results, readClock(this.results)));
      await pace();
    }
    const { waivers, reviews } = this.results.policy();
    for (const { endsAt } of [...waivers, ...reviews])
      if (endsAt > readClock(this.results)) this.#validUntil = Math.min(this.#validUntil, endsAt);
    this.nodesKnown = this.results.inventory.known;
    this.#snapshot = undefined;
    this.#updating = undefined;
  }

  #replace(name: string, after: NodeView | undefined): void {
    const before = this.nodes.get(name);
    if (!before && !after) return;
    if (before) this.#tally.add(before, -1);
    if (after) this.#tally.add(after);
    setOrDelete(this.nodes, name, after);
    this.#validUntil = Math.min(this.#validUntil, after?.validUntil ?? Infinity);
    this.#snapshot = undefined;
    this.#listeners.notify(name, before, after);
  }

  #expire(now: number): void {
    // After a step back, what was judged at the later time no longer holds.
    if (isFuture(this.#checkedAt, now)) void this.update();
    this.#checkedAt = now;
    if (now < this.#validUntil) return;
    this.#validUntil = Infinity;
    for (const { name, validUntil } of this.nodes.values()) {
      if (validUntil <= now) this.#outdated.add(name);
      else this.#validUntil = Math.min(this.#validUntil, validUntil);
    }
    this.#updating ??= Promise.resolve().then(() => this.#drain());
  }
}
