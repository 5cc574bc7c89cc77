import { defaultTimings, type Timings } from '../../core/config/timings.js';
import { KubeError, type KubeContext } from '../../core/kube/api.js';
import { isClosed } from '../../core/kube/failures.js';
import { pause } from '../../core/kube/waiting.js';
import { ExpectedError, getErrorMessage } from '../../core/model/errors.js';
import { createLeaseClient } from './lease-client.js';
import {
  formatMicroTime,
  mergeRequests,
  readObjectsSeen,
  readRequest,
  readStandIn,
  wasHeldByReplica,
  watchExpiry,
  withObjectsSeen,
  withoutHolder,
  withRequest,
  withStandIn,
  type Lease,
  type ScanRequest,
} from './lease.js';

export interface ElectionOptions extends Pick<KubeContext, 'api' | 'namespace' | 'log'> {
  /** The Lease's name. */
  name: string;
  identity: string;
  /** `signal` aborts the moment that leadership ends. A replica may lead again later. */
  onLead(signal: AbortSignal): void;
  /** Called on the leader only. Undefined means every node. */
  onScanRequest(nodes: string[] | undefined): void;
  /** What the leader tells the others with each renewal. */
  objectsSeenAt?(): number;
  /** Only stands in for the replicas, as a laptop should: it lets them go first, and hands back to one that returns. */
  defers?: boolean;
  /** Asked before a Lease that a replica has left is taken. */
  mayStandIn?(): boolean;
  timings?: Timings;
}

export interface Election {
  readonly leading: boolean;
  /** When this replica, or a leader by its Lease, last knew the watches of objects to be current; else 0. */
  readonly objectsSeenAt: number;
  /** Resolves once the request is with the leader, or on the Lease, where the leader will find it. */
  requestScan(nodes: string[] | undefined): Promise<void>;
  /** Stops leading, and frees the Lease for the next replica. Takes at most 2 s and never rejects. */
  leave(): Promise<void>;
}

const mayNotUseLease =
  'This daemon serves the stored results, but scans nothing while it may not use its Lease. Grant get, create and update on leases, or work apart with --store dir and no --leader-elect.';

export function joinElection(options: ElectionOptions): Election {
  const { identity, log, timings = defaultTimings } = options;
  const { leaseRetryPeriod } = timings;
  const leaseSeconds = Math.ceil(timings.leaseDuration / 1000);
  const standInDelay = 5 * leaseRetryPeriod;
  const conflictDelay = leaseRetryPeriod / 10;
  const client = createLeaseClient(options.api, options.namespace, options.name);
  const leaving = new AbortController();
  let term: Term | undefined;
  let acquireTime: string | undefined;
  let written: Lease | undefined;
  let requested: ScanRequest | undefined;
  let objectsSeenAt = 0;
  const isFree = watchExpiry(leaseSeconds * 1000, options.defers ? standInDelay : 0);

  // The identity alone would not do: two processes may have been given the same one.
  const isOurs = ({ spec }: Lease): boolean =>
    spec?.holderIdentity === identity && spec.acquireTime === acquireTime;

  function mayTake(lease: Lease): boolean {
    if (!isFree(lease, performance.now())) return false;
    return !(options.defers && wasHeldByReplica(lease)) || (options.mayStandIn?.() ?? true);
  }

  function claim(lease: Lease): Lease {
    const renewTime = formatMicroTime(new Date(options.api.now()));
    const takeover = !isOurs(lease);
    if (takeover) acquireTime = renewTime;
    const leaseTransitions = (lease.spec?.leaseTransitions ?? -1) + Number(takeover);
    const spec = { holderIdentity: identity, leaseDurationSeconds: leaseSeconds, acquireTime, renewTime };
    const noted = withObjectsSeen(withRequest(lease, undefined), options.objectsSeenAt?.() ?? 0);
    return {
      ...withStandIn(noted, options.defers ? 'leads' : undefined),
      spec: { ...spec, leaseTransitions },
    };
  }

  /** Takes or renews the Lease where it may. Resolves to the time to wait before the next try. */
  async function tryAcquireOrRenew(): Promise<number> {
    const known = written;
    written = undefined;
    const lease = known ?? (await client.read(leaving.signal));
    objectsSeenAt = readObjectsSeen(lease, options.api.now()) || objectsSeenAt;
    if (!isOurs(lease) && !mayTake(lease)) {
      term?.end(`${lease.spec?.holderIdentity} holds the Lease`);
      requested = undefined;
      if (!options.defers && readStandIn(lease) === 'leads')
        await client.write(withStandIn(lease, 'relieved'), leaving.signal);
      return leaseRetryPeriod;
    }
    if (isOurs(lease) && readStandIn(lease) === 'relieved') {
      term?.end('a replica with --leader-elect is back');
      return (await client.write(withoutHolder(lease), leaving.signal)) ? standInDelay : conflictDelay;
    }
    // Held until a write is known to have succeeded, as one whose answer is lost also clears the annotation.
    const request = readRequest(lease);
    if (request) requested = mergeRequests(requested, request);

    const until = performance.now() + timings.leaseRenewDeadline;
    written = await client.write(claim(lease), leaving.signal);
    if (!written || leaving.signal.aborted || performance.now() >= until) return conflictDelay;
    lead(until);
    if (requested) options.onScanRequest(requested.nodes);
    requested = undefined;
    return timings.leaseRenewPeriod;
  }

  function lead(until: number): void {
    if (term?.running) return term.extend(until);
    term?.end('the Lease was renewed too late');
    const { signal } = (term = new Term());
    term.extend(until);
    signal.onabort = () => log[leaving.signal.aborted ? 'info' : 'warn'](getErrorMessage(signal.reason));
    log.info({ lease: options.name, identity }, 'This replica is now the leader');
    options.onLead(signal);
  }

  async function run(): Promise<void> {
    let lastLogged: string | undefined;
    while (!leaving.signal.aborted) {
      let wait = leaseRetryPeriod;
      try {
        wait = await tryAcquireOrRenew();
        lastLogged = undefined;
      } catch (error) {
        if (leaving.signal.aborted || isClosed(error)) return;
        if (!(error instanceof KubeError)) throw error;
        const isForbidden = error.status === 403;
        const message = isForbidden ? `${mayNotUseLease} ${error.message}` : error.message;
        if (message !== lastLogged) log[isForbidden ? 'error' : 'warn']((lastLogged = message));
        // Refusals alarm those who read audit logs.
        if (isForbidden && !term?.running) wait = timings.neededRightsRetry;
      }
      await pause(wait, leaving.signal);
    }
  }
  void run();

  return {
    get leading() {
      return term?.running ?? false;
    },
    get objectsSeenAt() {
      return Math.max(objectsSeenAt, options.objectsSeenAt?.() ?? 0);
    },
    async requestScan(nodes) {
      if (term?.running) return options.onScanRequest(nodes);
      if (!(await client.update((lease) => withRequest(lease, mergeRequests(readRequest(lease), { nodes })))))
        throw new ExpectedError('Too many scans are being asked for at once. Try again.');
    },
    async leave() {
      leaving.abort();
      term?.end('it is shutting down');
      if (acquireTime === undefined) return;
      await client
        .update((lease) => (isOurs(lease) ? withoutHolder(lease) : undefined), AbortSignal.timeout(1900))
        .catch((error) =>
          log.warn(`The Lease was not handed over, and will expire: ${getErrorMessage(error)}`),
        );
    },
  };
}

/** An unbroken stretch of leadership, which ends by itself unless it is extended in time. */
class Term {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  #deadline = 0;
  #timer: NodeJS.Timeout | undefined;

  /** Read from the clock, since a process that wakes from a freeze may run other code before its timers. */
  get running(): boolean {
    return !this.signal.aborted && performance.now() < this.#deadline;
  }

  /** `until` is on the clock of `performance.now()`. */
  extend(until: number): void {
    this.#deadline = until;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.end('the Lease could not be renewed in time'),
      until - performance.now(),
    );
  }

  end(why: string): void {
    clearTimeout(this.#timer);
    this.#controller.abort(new DOMException(`No longer the leader: ${why}`, 'AbortError'));
  }
}
