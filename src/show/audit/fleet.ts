import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import { viewNode, type NodeView } from '../../decide/view/node-view.js';
import type { Policy } from '../../decide/view/policy.js';
import { namesIn, viewOf, type Results } from '../../decide/view/results.js';
import type { Period } from './audit.js';
import { Episodes, type Kind } from './episodes.js';
import { Lives, unknown, type Life } from './lives.js';

interface Member {
  readonly life: Life;
  node: ScanNode;
  record: NodeRecord | undefined;
  kind?: Kind | undefined;
  /** When its view changes though nothing happens. */
  deadline: number;
}

const day = 24 * 3_600_000;

/** Looks at each node through the view, whenever it changes or its answer runs out. */
export class Fleet {
  readonly lives: Lives;
  readonly episodes = new Episodes();
  readonly #members = new Map<string, Member>();
  /** The UIDs of records whose node is gone, and accounted for. */
  readonly #departed = new Map<string, string>();
  #settings: { policy: Policy; objectsSeenAt: number | undefined } | undefined;
  #deadline = Infinity;
  #blindSince: number | undefined;

  constructor(period: Period) {
    this.lives = new Lives(period);
  }

  see(at: number, results: Results, names: readonly string[] | undefined): void {
    this.#passTime(at);
    const policy = results.policy();
    this.#settings = { policy, objectsSeenAt: results.objectsSeenAt?.() };
    for (const name of names ?? new Set([...this.#members.keys(), ...namesIn(results)]))
      this.#seeNode(name, viewOf(name, results, policy, at), results.records.get(name), at);
    this.#blindSince = undefined;
    this.#settle(at);
  }

  /** Until the next `see`, no node is covered. */
  loseSight(at: number): void {
    this.#passTime(at);
    this.#blindSince ??= at;
    for (const { life } of this.#members.values()) this.lives.enter(life, unknown, at);
  }

  finish(at: number): void {
    this.#passTime(at);
    for (const { life } of this.#members.values()) this.lives.end(life, at, { deleted: false });
  }

  #seeNode(name: string, view: NodeView | undefined, record: NodeRecord | undefined, at: number): void {
    let member = this.#members.get(name);
    if (member && member.node.uid !== view?.node.uid) {
      // After a gap, its record may hold a scan that the archive has not seen.
      if (record?.uid === member.node.uid) this.lives.count(member.life, record.scan);
      this.lives.end(member.life, at, { deleted: true });
      this.episodes.move(member.kind, undefined);
      this.#members.delete(name);
      this.#departed.set(name, member.node.uid);
      member = undefined;
    }
    if (!record) this.#departed.delete(name);
    else if (record.uid !== view?.node.uid) this.#seeLeftover(record, at);
    if (!view) return;
    if (!member) {
      // A node that came during a gap was there, unchecked, from then on.
      const from = Math.min(at, Math.max(this.#blindSince ?? at, view.node.createdAt));
      member = { life: this.lives.begin(view.node, from), node: view.node, record, deadline: at };
      this.#members.set(name, member);
    }
    member.node = view.node;
    member.record = record;
    this.#take(member, view, at);
  }

  /** Of a node that came and went within a gap, only its record tells. */
  #seeLeftover({ node: name, uid, group = '', scan, attempt }: NodeRecord, at: number): void {
    if (this.#departed.get(name) === uid) return;
    this.#departed.set(name, uid);
    const from = scan?.firstAt ?? attempt?.at;
    if (from === undefined || from < (this.#blindSince ?? at) || from > at) return;
    const life = this.lives.begin({ name, uid, group }, from);
    this.lives.count(life, scan);
    this.lives.end(life, at, { deleted: true });
  }

  #take(member: Member, view: NodeView, at: number): void {
    this.lives.see(member.life, view, at);
    member.kind = this.episodes.move(member.kind, view);
    // Of a stale node, only the ends of waivers and reviews matter here, and those fall on midnight.
    member.deadline = view.state === 'stale' ? (Math.floor(at / day) + 1) * day : view.validUntil;
    this.#deadline = Math.min(this.#deadline, member.deadline);
  }

  #passTime(until: number): void {
    while (this.#settings && this.#blindSince === undefined && this.#deadline < until) {
      const { policy, objectsSeenAt } = this.#settings;
      const at = this.#deadline;
      this.#deadline = Infinity;
      for (const member of this.#members.values()) {
        if (member.deadline > at) this.#deadline = Math.min(this.#deadline, member.deadline);
        else this.#take(member, viewNode(member.node, member.record, policy, at, objectsSeenAt), at);
      }
      this.#settle(at);
    }
  }

  #settle(at: number): void {
    this.episodes.settle(at, this.#members.get(clusterNodeName)?.record?.objects);
  }
}
