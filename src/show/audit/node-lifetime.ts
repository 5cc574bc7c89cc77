import type { Scan } from '../../core/model/record.js';
import type { RecordedNode } from '../../decide/episodes/cohorts.js';
import { toIso } from '../contract/describe.js';
import type { AuditNode, Lapse } from './audit.js';
import type { NodeLedger } from './node-ledger.js';

type NodeIdentity = Pick<AuditNode, 'name' | 'uid' | 'group'>;
type CoverageState = { readonly state: Lapse['state'] | 'fresh'; readonly reason: string };

export const unknown: CoverageState = { state: 'unknown', reason: '' };

/** A node from its coming to its going, cut to the period. Nothing is known of it until it is first seen. */
export class NodeLifetime {
  readonly #ledger: NodeLedger;
  readonly #from: number;
  readonly #lapses: Lapse[] = [];
  #node: NodeIdentity;
  #coverage = unknown;
  #since: number;
  /** The last two runs that were counted. A rival writer may be one scan behind. */
  #runs: readonly string[] = [];
  #scans = 0;
  #covered = 0;

  constructor(ledger: NodeLedger, node: NodeIdentity, from: number) {
    this.#ledger = ledger;
    this.#node = node;
    this.#from = this.#since = Math.max(from, ledger.period.from);
  }

  see({ node, record }: RecordedNode, coverage: CoverageState, at: number): void {
    if (node.group !== this.#node.group) this.#account(at);
    this.enter(coverage, at);
    this.#node = node;
    if (!node.skip) this.count(record?.scan);
  }

  count(scan: Scan | undefined): void {
    if (!scan || scan.at < this.#ledger.period.from || this.#runs.includes(scan.run)) return;
    this.#runs = [...this.#runs.slice(-1), scan.run];
    this.#scans++;
  }

  enter(coverage: CoverageState, at: number): void {
    if (coverage.state === this.#coverage.state && coverage.reason === this.#coverage.reason) return;
    this.#account(at);
    this.#coverage = coverage;
  }

  end(at: number, { deleted }: { deleted: boolean }): void {
    if (at < this.#ledger.period.from) return;
    this.#account(at);
    const { name, uid, group } = this.#node;
    const life = { from: toIso(this.#from), to: toIso(at), deleted, scans: this.#scans };
    const coveredSeconds = this.#covered / 1000;
    this.#ledger.addNode({ name, uid, group, ...life, coveredSeconds, lapses: this.#lapses });
  }

  #account(to: number): void {
    const from = Math.max(this.#since, this.#ledger.period.from);
    this.#since = to;
    if (to <= from) return;
    const { state, reason } = this.#coverage;
    if (state === 'fresh') this.#covered += to - from;
    else this.#lapses.push({ from: toIso(from), to: toIso(to), state, reason });
    this.#ledger.addTime(this.#node, state, from, to);
  }
}
