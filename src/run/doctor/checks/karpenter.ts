import parseDuration from 'parse-duration';
import type { KubeObject } from '../../../core/kube/api.js';
import type { ScanNode } from '../../../core/model/node.js';
import { formatFirstFew } from '../../../core/model/text.js';
import { ok, warn, type DoctorContext, type Findings } from '../diagnosis.js';
import { listIfAllowed } from './access.js';
import { formatSeconds, usableTtl } from './capacity.js';

interface NodePool extends KubeObject {
  spec?: { disruption?: { consolidateAfter?: string } };
}

const nodePools = { apiVersion: 'karpenter.sh/v1', plural: 'nodepools' };
const poolLabel = 'karpenter.sh/nodepool';

/** Karpenter starts a node's `consolidateAfter` anew whenever a pod ends there, unless it is a DaemonSet's. */
export async function checkKarpenter(context: DoctorContext, nodes: readonly ScanNode[]): Promise<Findings> {
  const pools = await listIfAllowed<NodePool>(context, nodePools);
  if (pools) return judgePools(pools, nodes, context.options.ttl);
  if (!nodes.some(({ labels }) => poolLabel in labels)) return undefined;
  return ok(
    "This account may not list NodePools, so Karpenter's consolidateAfter was not compared with the TTL.",
  );
}

export function judgePools(pools: readonly NodePool[], nodes: readonly ScanNode[], ttl: number): Findings {
  const gap = ttl * usableTtl;
  const held = pools.filter((pool) => readConsolidateAfter(pool) >= gap && !isLeftAlone(pool, nodes));
  if (held.length === 0)
    return pools.length > 0 ? ok('Scans leave every NodePool time to shrink.') : undefined;
  const names = held.map(({ metadata, spec }) => `${metadata.name} (${spec?.disruption?.consolidateAfter})`);
  const minutes = Math.ceil((2 * Math.max(...held.map(readConsolidateAfter))) / 60_000);
  return warn(
    `A node may be scanned every ${formatSeconds(gap / 1000)}, and each scan restarts Karpenter's consolidateAfter. These NodePools may never shrink: ${formatFirstFew(names)}.`,
    `Use --ttl ${minutes}m, or a consolidateAfter of at most ${formatSeconds(ttl / 2000).replace(' ', '')}, or --strategy daemonset.`,
  );
}

/** `Never` counts as no wait: such a pool does not shrink anyway. */
function readConsolidateAfter({ spec }: NodePool): number {
  return parseDuration(spec?.disruption?.consolidateAfter ?? '') ?? 0;
}

function isLeftAlone({ metadata }: NodePool, nodes: readonly ScanNode[]): boolean {
  const own = nodes.filter(({ labels }) => labels[poolLabel] === metadata.name);
  return own.length > 0 && own.every(({ skip }) => skip);
}
