import { listObjects } from '../../../src/collect/objects/read-objects.js';
import { connect } from '../../../src/core/kube/connect.js';
import { findOffenders } from '../../../src/decide/verdicts/objects/find-offenders.js';

/** The offenders of a cluster, as one list of it shows them. */
export async function listOffenders(kubeconfig: string) {
  const api = await connect({ kubeconfig, qps: 1000, burst: 1000 });
  const objects = await listObjects(api, new AbortController().signal).finally(() => api.close());
  return [...findOffenders({ ...objects, isOwn: () => false })];
}
