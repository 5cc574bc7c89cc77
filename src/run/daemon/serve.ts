import { once } from 'node:events';
import type { Context } from '../../core/config/context.js';
import { readVersion } from '../../core/config/version.js';
import type { KubeApi } from '../../core/kube/api.js';
import { pause, repeat } from '../../core/kube/waiting.js';
import type { ScanFailure } from '../../core/model/attempt.js';
import type { Inventory } from '../../core/model/node.js';
import type { NodeRecord } from '../../core/model/record.js';
import { noEvidence } from '../../core/model/result.js';
import { noDecisions } from '../../core/model/waiver.js';
import { LiveView } from '../../decide/view/live-view.js';
import type { FollowedWaivers } from '../../decide/waivers/waiver-file.js';
import { createExporterMetrics } from '../../show/metrics/exporter-metrics.js';
import { createScrape } from '../../show/metrics/scrape.js';
import { startServers } from '../http/servers.js';
import type { Election } from '../leader/election.js';
import type { AccessCheck } from '../security/access.js';
import type { Certificates } from '../security/tls.js';
import { openCluster, openFiles, type OpenResults } from '../session/open-results.js';
import { followResults, startFileController, type ControllerParts } from './controller.js';
import type { Archiving } from './keep-archive.js';
import type { StandIn } from './stand-in.js';

/** Filled in as the daemon starts. */
interface Running {
  results?: OpenResults;
  view?: LiveView;
  archive?: Archiving;
  /** Keeps the store current. Started last, so the daemon is ready once it is there. */
  controller?: Election;
}

/** The process is ended half a second after this. */
const maxHandOverTime = 4000;

export async function run(context: Context): Promise<void> {
  // Being told to end is no failure, at whatever stage of starting it comes.
  await serve(context).catch((error: unknown) => {
    if (!context.signal.aborted) throw error;
  });
  context.log.info('Stopped');
}

/** Wires the daemon together. Its probes answer first, then it loads the store, and only then does it scan. */
async function serve(context: Context): Promise<void> {
  const { options, timings, log, signal } = context;
  const running: Running = {};

  const waivers = await followWaivers(context, () => void running.view?.update());
  let leadsAlone = false;
  const isLeading = (): boolean => running.controller?.leading ?? leadsAlone;
  const metrics = createExporterMetrics({
    version: readVersion(),
    leading: isLeading,
    // An API server that answers but will not list the nodes is of no more use than one that is down.
    kubernetesUp: () => api?.up && running.results?.inventory.isCurrent !== false,
    clockSkew: () => api?.clockSkew,
    storeUp: () => running.results && running.results.store.writeError === undefined,
    archive: () => running.archive,
    reloadOk: () => waivers?.lastReloadOk,
    certificateExpiresAt: () => certificates?.expiresAt,
  });
  const needsCluster = options.strategy !== 'file' || options.auth !== 'off' || options.tls === 'self-signed';
  const api: KubeApi | undefined = needsCluster
    ? await (
        await import('../../core/kube/connect.js')
      ).connect({ ...options, timings, onRequest: (verb, code) => metrics.countRequest(verb, code) })
    : undefined;
  const { certificates, access } = await secure(context, api);

  const scrape = createScrape({ exporter: metrics, detail: options.detail, signal });
  const servers = await startServers({
    ...options,
    scrape,
    certificates,
    access,
    log,
    ready: () => running.controller !== undefined,
    ui: async () =>
      (await import('../../show/api/ui.js')).createUi({
        view: () => running.controller && running.view,
        evidence: (node) => running.results?.store.evidence(node) ?? Promise.resolve(() => noEvidence),
        requestScan: async (nodes) => running.controller?.requestScan(nodes),
        rescansAlwaysDiffer: options.strategy === 'job' || options.strategy === 'pod',
        waiverProblem: () => waivers?.problem,
        allowedHosts: options.uiHost ?? [],
        log,
      }),
  });

  const how = {
    follow: true,
    decisions: () => waivers ?? noDecisions,
    objectsSeenAt: () => running.controller?.objectsSeenAt ?? 0,
  };
  const mayRemove = (record: NodeRecord): boolean => running.archive?.has(record) ?? true;

  function onScan(node: string, failure: ScanFailure | undefined, seconds?: number): void {
    metrics.countScan(failure?.reason ?? 'success', seconds);
    if (failure) log.warn({ node, reason: failure.reason }, failure.message);
    else log.debug({ node, seconds }, 'Scanned');
  }

  /** Makes the view, and has the scrape, the archive and the merged file follow it. */
  async function show<Nodes extends Inventory>(
    own: OpenResults<Nodes>,
    standIn?: StandIn,
  ): Promise<ControllerParts<Nodes>> {
    const { store } = (running.results = own);
    const view = (running.view = followResults(own, signal));
    await view.update();
    const results = { ...own, policy: () => standIn?.policy() ?? own.policy() };
    if (options.archive !== undefined) {
      const { keepArchive } = await import('./keep-archive.js');
      running.archive = await keepArchive(context, results, view, isLeading, api);
    }
    await scrape.follow(view);
    if (options.mergedFile)
      (await import('../session/merged-file.js')).keepMergedFile(context, options.mergedFile, view, store);
    void repeat(timings.saveRetry, log, signal, () => store.saveUnsaved());
    log.info({ store: store.description, records: store.records.size, strategy: options.strategy }, 'Ready');
    return { ...results, view, mayRemove };
  }

  try {
    if (api && options.strategy !== 'file') {
      const { awaitStore, needsLease, startClusterController } = await import('./cluster-controller.js');
      const { followSettingsOwner } = await import('./stand-in.js');
      const standIn = await followSettingsOwner(await awaitStore(context, api));
      const cluster = standIn.context;
      const results = await openCluster(cluster, how);
      await Promise.race([results.inventory.firstAttempt, pause(timings.nodeListWait, signal)]);
      leadsAlone = !needsLease(cluster);
      results.store.protect(results.inventory, isLeading);
      running.controller = startClusterController(cluster, {
        ...(await show(results, standIn)),
        isLeading,
        onScan,
        publishSettings: () => standIn.publishSettings(waivers?.text),
        isStandIn: () => standIn.policy() !== undefined,
      });
    } else {
      const results = await openFiles(context, { ...how, withHistory: true, onScan });
      leadsAlone = true;
      running.controller = startFileController(context, await show(results));
    }
    if (!signal.aborted) await once(signal, 'abort');
  } finally {
    await Promise.all([Promise.race([handOver(running), pause(maxHandOverTime)]), servers.close()]);
    api?.close();
  }
}

/** The archive first: once the Lease is free, another replica appends to it. */
async function handOver({ archive, controller, results }: Running): Promise<void> {
  await archive?.stop();
  await Promise.all([controller?.leave(), results?.store.saveUnsaved()]);
}

async function followWaivers(
  { options, log, signal }: Context,
  onChange: () => void,
): Promise<FollowedWaivers | undefined> {
  let waivers: FollowedWaivers | undefined;
  if (options.waivers !== undefined) {
    const { followWaiverFile } = await import('../../decide/waivers/waiver-file.js');
    waivers = await followWaiverFile(options.waivers, { signal, log, onChange });
  }
  // Heard even with nothing to reread, because an unheard SIGHUP ends the process.
  process.on('SIGHUP', () => void waivers?.reload());
  return waivers;
}

async function secure(
  context: Context,
  api: KubeApi | undefined,
): Promise<{ certificates?: Certificates; access?: AccessCheck }> {
  const { options, timings, log } = context;
  const access =
    api && options.auth === 'kubernetes'
      ? (await import('../security/access.js')).createAccessCheck({ api, timings, log })
      : undefined;
  if (options.tls === 'off') {
    if (access) log.warn('Bearer tokens will cross the network unencrypted. Add --tls.');
    return { access };
  }
  const { serveCertificates } = await import('../security/tls.js');
  return { certificates: await serveCertificates(context, api), access };
}
