import type { Collection, KubeObject, Mirror, MirrorOptions } from './api.js';
import { callBack, follow } from './follow.js';
import type { Transport } from './transport.js';

export function startMirror<T extends KubeObject, Kept>(
  transport: Transport,
  collection: Collection,
  options: MirrorOptions<T, Kept>,
): Mirror<Kept> {
  const items = new Map<string, Kept>();
  const seen = new Map<string, { uid?: string; resourceVersion?: string }>();
  let missing = new Set<string>();

  function put(object: T): void {
    const { name, uid, resourceVersion } = object.metadata;
    const last = seen.get(name);
    missing.delete(name);
    if (last && last.uid !== uid) drop(name);
    else if (last && last.resourceVersion === resourceVersion) return;
    seen.set(name, { uid, resourceVersion });
    const before = items.get(name);
    const after = options.keep(object);
    items.set(name, after);
    options.onChange?.(name, after, before);
  }

  function drop(name: string): void {
    const before = items.get(name);
    seen.delete(name);
    if (items.delete(name)) callBack(() => options.onChange?.(name, undefined, before));
  }

  const following = follow<T>(transport, collection, {
    ...options,
    onList: () => void (missing = new Set(seen.keys())),
    onPut: put,
    onDrop: (object) => drop(object.metadata.name),
    onListed: () => missing.forEach(drop),
  });
  return Object.assign(following, { items });
}
