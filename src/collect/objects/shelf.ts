import type { Follower, KubeObject } from '../../core/kube/api.js';

export interface Shelf<Kept> {
  readonly items: ReadonlyMap<string, Kept>;
  readonly intake: Pick<Follower<KubeObject>, 'onList' | 'onListed' | 'onPut' | 'onDrop'>;
}

/**
 * What is kept of one kind's objects, by UID. Unlike a mirror it holds nothing else, which counts at 150,000 pods.
 * `keep` gives undefined for an object that does not matter.
 */
export function shelf<T extends KubeObject, Kept>(
  keep: (object: T, before: Kept | undefined) => Kept | undefined,
  onChange: (after: Kept | undefined, before: Kept | undefined, uid: string) => void,
): Shelf<Kept> {
  const items = new Map<string, Kept>();
  let unlisted = new Set<string>();

  function set(uid: string, after: Kept | undefined): void {
    const before = items.get(uid);
    unlisted.delete(uid);
    if (after === before) return;
    if (after === undefined) items.delete(uid);
    else items.set(uid, after);
    onChange(after, before, uid);
  }

  return {
    items,
    intake: {
      onList: () => void (unlisted = new Set(items.keys())),
      onListed: () => unlisted.forEach((uid) => set(uid, undefined)),
      onPut(object) {
        const { uid = '' } = object.metadata;
        set(uid, keep(object as T, items.get(uid)));
      },
      onDrop: (object) => set(object.metadata.uid ?? '', undefined),
    },
  };
}
