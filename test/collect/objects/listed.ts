import { KeptObjects } from '../../../src/collect/objects/kept-objects.js';
import { listObjects } from '../../../src/collect/objects/read-objects.js';
import { connect } from '../../../src/core/kube/connect.js';
import { findOffenders } from '../../../src/decide/verdicts/objects/find-offenders.js';

/** The offenders of a cluster, as one list of it shows them. */
export async function listOffenders(kubeconfig: string) {
  const api = await connect({ kubeconfig, qps: 1000, burst: 1000 });
  const kept = new KeptObjects();
  await listObjects(api, kept, new AbortController().signal).finally(() => api.close());
  return [...findOffenders({ ...kept.read(Infinity), isOwn: () => false })];
}
