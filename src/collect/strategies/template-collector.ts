import { randomUUID } from 'node:crypto';
import { hasStatus, type KubeContext } from '../../core/kube/api.js';
import type { Attempt, Recipe, ScanFailure } from '../../core/model/attempt.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { clusterTemplateName, productName } from '../../core/model/names.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import type { ClusterInventory } from '../cluster/cluster-inventory.js';
import { describeApiFailure, describeCreationFailure } from './api-failure.js';
import { awaitScan, chooseTimeout, hasEndedBefore } from './await-scan.js';
import type { Collector, NodeId, ScanOrder } from './collector.js';
import { readScan } from './read-log.js';
import { ScanClient } from './scan-client.js';
import { nameScan, type ScanObject } from './scan-object.js';

const maxRounds = 5;
const maxStuckPods = 3;

/** The `job` and `pod` strategies. They differ only in the kind of object that they create. */
export class TemplateCollector implements Collector {
  readonly ready: Promise<unknown>;
  readonly #scans: ScanClient;
  /** A daemon leaves an interrupted scan for its successor to adopt. A command line has none. */
  readonly #deletesWhenInterrupted: boolean;

  constructor(
    private readonly context: KubeContext,
    private readonly inventory: ClusterInventory,
    { deletesWhenInterrupted = false },
  ) {
    this.#scans = new ScanClient(context);
    this.#deletesWhenInterrupted = deletesWhenInterrupted;
    this.ready = this.#scans.firstAttempt;
  }

  buildRecipe(node: ScanNode): Recipe {
    const { hash = '', nodeTargetsOnly } = this.inventory.findTemplate(node) ?? {};
    return { templateHash: hash, nodeTargetsOnly };
  }

  listUncollected(): NodeId[] {
    return this.#scans.list().map(({ node }) => node);
  }

  async discard(node: NodeId): Promise<void> {
    const scan = this.#scans.find(nameScan(this.context.options.cronjob, node));
    if (scan) await this.#scans.remove(scan);
  }

  sweep(): Promise<void> {
    return this.#scans.removeStrayPods();
  }

  async collect(order: ScanOrder, signal: AbortSignal): Promise<void> {
    const failure = await this.#obtainResult(order, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      return describeApiFailure(error);
    });
    // Not the scan's own id: a scan that is still there can then be adopted by the retry.
    if (failure) await order.deliver({ run: randomUUID(), ...this.buildRecipe(order.node), failure });
  }

  /** Returns a failure that belongs to no particular scan. */
  async #obtainResult(order: ScanOrder, signal: AbortSignal): Promise<ScanFailure | undefined> {
    const { api, options, timings, log } = this.context;
    const scans = this.#scans;
    const name = nameScan(options.cronjob, order.node);
    let awaited: string | undefined;
    for (let round = 0; round < maxRounds; round++) {
      // Looked for before the store is read too: it may be stored and deleted between the two.
      const seen = scans.find(name);
      const stored = await order.check();
      signal.throwIfAborted();
      if (stored.answered || (awaited && stored.has(awaited))) return undefined;

      const found = seen ?? scans.find(name);
      if (!found && !order.mayStart()) return undefined;
      const created = found ? undefined : await this.#create(order.node, signal);
      if (created && 'reason' in created) return created;
      const scan = found ?? created ?? (await scans.fetch(name, signal));
      if (!scan) continue;

      if (scan.terminating) {
        // A pod holds its name until its kubelet lets go of it.
        await scans.waitWhile(scan, () => scans.holds(scan), options.startTimeout / (maxRounds - 1), signal);
      } else if (
        !created &&
        (stored.has(scan.uid) || hasEndedBefore(scans, scan, order.notBefore, api.now()))
      ) {
        await scans.remove(scan);
      } else {
        awaited = scan.uid;
        const attempt = await this.#follow(scan, order.node, created !== undefined, signal);
        if (!attempt) continue;
        if ('failure' in attempt && attempt.failure.reason === 'api') return attempt.failure;
        await order.deliver(attempt);
        await scans.remove(scan).catch((error: unknown) => {
          log.warn(`${getErrorMessage(error)} It will be deleted later.`);
        });
        const isRunning = (): boolean => scans.findPod(scan.uid)?.state.phase === 'running';
        await scans.waitWhile(scan, isRunning, timings.podStopWait, signal);
        return undefined;
      }
    }
    const message = `${name} is deleted each time before it ends, or is stuck in deletion. Look for a clean-up tool, or a finalizer.`;
    return { reason: 'pod_failed', message };
  }

  /** Undefined where someone else has just created it. */
  async #create(node: ScanNode, signal: AbortSignal): Promise<ScanObject | ScanFailure | undefined> {
    const { namespace, options } = this.context;
    const { cronjob } = options;
    const watchError = this.inventory.templateError ?? this.#scans.error;
    if (watchError) return describeApiFailure(watchError);
    const template = this.inventory.findTemplate(node);
    if (!template) {
      const missing = node.name === clusterNodeName ? clusterTemplateName(cronjob) : cronjob;
      const message = `CronJob "${missing}" not found in namespace "${namespace}". Install the chart, or run: ${productName} bootstrap -n ${namespace}`;
      return { reason: 'no_template', message };
    }
    if (this.#scans.countStuckPods(node.name) >= maxStuckPods) {
      const message = `${maxStuckPods} earlier scan pods are stuck in Terminating, so no more are added. Look at the node's kubelet and network plugin.`;
      return { reason: 'pod_failed', message };
    }
    const plan = { cronjob, template, node, timeout: chooseTimeout(node, options) };
    return this.#scans.create(plan, signal).catch((error: unknown) => {
      signal.throwIfAborted();
      return hasStatus(error, 409) ? undefined : describeCreationFailure(error);
    });
  }

  /** Undefined where the scan was deleted meanwhile. */
  async #follow(
    scan: ScanObject,
    node: ScanNode,
    isOwn: boolean,
    signal: AbortSignal,
  ): Promise<Attempt | undefined> {
    try {
      const ending = await awaitScan(this.#scans, scan, this.context.options, signal);
      if (ending === 'gone') return undefined;
      const version = node.kubeletVersion || this.inventory.someKubeletVersion;
      const request = { maxBytes: this.context.options.maxLogSize, node, version, signal };
      const attempt = await readScan(this.context.api, scan, ending, request);
      return 'failure' in attempt && this.#scans.isGone(scan.uid) ? undefined : attempt;
    } catch (error) {
      if (signal.aborted && isOwn && this.#deletesWhenInterrupted)
        await this.#scans.remove(scan).catch(() => {});
      throw error;
    }
  }
}
