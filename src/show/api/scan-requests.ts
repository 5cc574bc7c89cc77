import { RateLimiter } from 'limiter';
import type { Logger } from 'pino';
import { getErrorMessage } from '../../core/model/errors.js';
import { isScannable } from '../../core/model/node.js';
import type { NodeView } from '../../decide/view/node-view.js';
import type { ViewSource } from '../../decide/view/live-view.js';
import { toIso } from '../contract/describe.js';
import type { SomeNodes } from '../contract/schemas.js';
import { maxNames, Refusal } from './request.js';
import type { NodeDetail, ScanAccepted, ScanProgress } from './schemas.js';

export interface Scanner {
  /** Passes the request on to whichever replica scans. Undefined asks for every node. */
  requestScan(nodes: string[] | undefined): Promise<void>;
  /** False where a rescan may bring nothing new. `requestScan` then resolves when the rereading is done. */
  readonly rescansAlwaysDiffer: boolean;
  readonly log: Pick<Logger, 'warn' | 'error'>;
}

export const maxRequestsPerMinute = 10;
const tooManyRequests = `At most ${maxRequestsPerMinute} scans a minute may be asked for. Try again shortly.`;

/** After this much silence a repeat is passed on again: the first may have been lost with a leader. */
const mergeWithin = 60_000;

const giveUpAfter = 15 * 60_000;

const listFew = (names: string[]): SomeNodes => ({ count: names.length, names: names.slice(0, maxNames) });

/** The requests whose scans overlap. */
interface ScanRound {
  readonly requestedAt: number;
  /** When a request was last passed on, or a scan last ended. */
  activeAt: number;
  /** How each node stood when its scan was asked for. */
  readonly pending: Map<string, { run: string | undefined; errorAt: number | undefined }>;
  readonly ended: Map<string, { failed: boolean }>;
  isAbandoned?: true;
}

/** The scans that people asked this replica for. Progress is read off the view, whichever replica scans. */
export class ScanRequests {
  readonly #limiter = new RateLimiter({ tokensPerInterval: maxRequestsPerMinute, interval: 'minute' });
  #round: ScanRound | undefined;

  constructor(private readonly scanner: Scanner) {}

  describeProgress(source: ViewSource): ScanProgress {
    const round = this.#round;
    if (!round) return { state: 'idle', total: 0, done: 0, failed: listFew([]), pending: listFew([]) };
    catchUp(round, source);
    const { pending, ended } = round;
    // A node that has been scanned since, or is gone, is no trouble any more.
    const failed = [...ended.keys()].filter(
      (name) => ended.get(name)?.failed && source.nodes.get(name)?.error,
    );
    const isStalled = round.isAbandoned ?? source.snapshot().at - round.activeAt > giveUpAfter;
    return {
      state: pending.size === 0 ? 'finished' : isStalled ? 'stalled' : 'running',
      requestedAt: toIso(round.requestedAt),
      total: pending.size + ended.size,
      done: ended.size,
      failed: listFew(failed),
      pending: listFew([...pending.keys()]),
    };
  }

  /** Undefined for a node that the latest requests did not name. */
  findNodeState(source: ViewSource, name: string): NodeDetail['requestedScan'] {
    const { state } = this.describeProgress(source);
    if (!this.#round?.pending.has(name)) return this.#round?.ended.has(name) ? 'finished' : undefined;
    return state === 'stalled' ? state : 'running';
  }

  async request(source: ViewSource, names: string[] | undefined): Promise<ScanAccepted> {
    const now = source.snapshot().at;
    const wanted = names
      ? [...new Set(names)].map((name) => requireScannable(source, name))
      : [...source.nodes.values()].filter(({ node }) => isScannable(node));
    const running = this.describeProgress(source).state === 'running' ? this.#round : undefined;
    const awaited = running && now - running.activeAt < mergeWithin ? running.pending : undefined;
    const added = wanted.filter(({ name }) => !awaited?.has(name));
    if (awaited && added.length === 0) return { ...this.describeProgress(source), merged: true };
    if (!this.#limiter.tryRemoveTokens(1)) throw new Refusal(429, tooManyRequests, 60);

    const round: ScanRound = (this.#round = running ?? {
      requestedAt: now,
      activeAt: now,
      pending: new Map(),
      ended: new Map(),
    });
    round.activeAt = now;
    for (const { name, scan, error } of added) {
      round.ended.delete(name);
      round.pending.set(name, { run: scan?.run, errorAt: error?.at });
    }
    const addedNames = added.map(({ name }) => name);
    const passedOn = this.#passOn(names && addedNames, round);
    if (!this.scanner.rescansAlwaysDiffer) {
      // A rereading of files or logs may end with nothing new in the view.
      void passedOn.then((refusal) => refusal ?? addedNames.forEach((name) => endScan(round, name, source)));
    } else {
      const refusal = await passedOn;
      if (refusal) throw refusal;
    }
    return { ...this.describeProgress(source), merged: false };
  }

  async #passOn(names: string[] | undefined, round: ScanRound): Promise<Refusal | undefined> {
    try {
      await this.scanner.requestScan(names);
      return undefined;
    } catch (error) {
      round.isAbandoned = true;
      const message = `The scan could not be started: ${getErrorMessage(error)}`;
      this.scanner.log.warn(message);
      return new Refusal(503, message, 5);
    }
  }
}

function requireScannable(source: ViewSource, name: string): NodeView {
  const node = source.nodes.get(name);
  if (!node) throw new Refusal(404, `There is no node ${name}.`);
  if (!isScannable(node.node))
    throw new Refusal(409, `Node ${name} cannot be scanned: ${node.node.skip ?? 'not_ready'}.`);
  return node;
}

function catchUp(round: ScanRound, source: ViewSource): void {
  for (const [name, before] of round.pending) {
    const node = source.nodes.get(name);
    const scanned = node?.scan && node.scan.run !== before.run ? node.scan : undefined;
    const ending = node?.error && node.error.at !== before.errorAt ? node.error : scanned;
    if (ending) {
      endScan(round, name, source);
      round.activeAt = Math.max(round.activeAt, ending.at);
    } else if (!node || !isScannable(node.node)) round.pending.delete(name);
  }
}

function endScan({ pending, ended }: ScanRound, name: string, { nodes }: ViewSource): void {
  if (pending.delete(name)) ended.set(name, { failed: nodes.get(name)?.error !== undefined });
}
