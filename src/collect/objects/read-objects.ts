import type { Following, KubeApi, KubeError, KubeObject } from '../../core/kube/api.js';
import type { ClusterObjects } from '../../decide/verdicts/objects/cluster-objects.js';
import { KeptObjects, type Intake } from './kept-objects.js';
import { watchedKinds } from './kinds.js';

export interface Watches {
  /** Every kind has been listed, and none has failed since it last succeeded. */
  readonly areCurrent: boolean;
  readonly error: KubeError | undefined;
}

export function watchObjects(api: KubeApi, { intakes }: KeptObjects, signal: AbortSignal): Watches {
  const watches: Following[] = intakes.map((intake) =>
    api.follow(watchedKinds[intake.kind], { ...intake, signal }),
  );
  return {
    get areCurrent() {
      return watches.every(({ synced, error }) => synced && !error);
    },
    get error() {
      return watches.find(({ error }) => error)?.error;
    },
  };
}

export async function listObjects(api: KubeApi, signal: AbortSignal): Promise<Omit<ClusterObjects, 'isOwn'>> {
  const kept = new KeptObjects();
  const { intakes } = kept;
  const list = async (intake: Intake): Promise<void> => {
    for await (const object of api.list<KubeObject>(watchedKinds[intake.kind], { ...intake, signal }))
      intake.onPut(object);
  };
  // Listed before the pods, these would lack the owners of the youngest.
  const isOwner = ({ kind }: Intake): boolean => kind === 'ReplicaSet' || kind === 'Job';
  await Promise.all(intakes.filter((intake) => !isOwner(intake)).map(list));
  await Promise.all(intakes.filter(isOwner).map(list));
  kept.settle(Infinity);
  return kept.read();
}
