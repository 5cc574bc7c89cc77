import type { ClusterInventory } from '../../collect/cluster/cluster-inventory.js';
import type { KubeApi } from '../../core/kube/api.js';
import type { Context } from '../session/context.js';

/** Puts what `doctor` would say into the log, once the nodes have been listed. */
export async function logDiagnosis(
  { options, log, signal }: Context,
  api: KubeApi,
  inventory: ClusterInventory,
): Promise<void> {
  await inventory.firstAttempt;
  const { diagnose } = await import('../doctor/diagnose.js');
  const namespace = options.namespace ?? api.defaultNamespace;
  const nodes = inventory.known ? [...inventory.nodes.values()] : undefined;
  const findings = await diagnose({ api, options, namespace, signal, serving: true, nodes });
  if (signal.aborted) return;
  for (const { check, level, message, cure } of findings)
    log[level === 'ok' ? 'debug' : level === 'warn' ? 'warn' : 'error']({ check, cure }, message);
}
