import { hasStatus, KubeError, type Collection, type KubeObject, type ListOptions } from './api.js';
import { buildPath } from './collections.js';
import type { Call } from './exchange.js';
import type { ObjectSink } from './informer-cache.js';
import { readListPage, type ListMetadata } from './list-page.js';
import type { Transport } from './transport.js';

const pageSize = 500;
const maxRestarts = 3;

/** Each object once. A list whose continue token expires starts again, and passes over what it has given. */
export async function* listAll<T>(
  transport: Transport,
  collection: Collection,
  options: ListOptions = {},
): AsyncIterable<T> {
  const given = new Set<string>();
  for (let restarts = 0, token: string | undefined; ;) {
    let items: KubeObject[] = [];
    try {
      const page = await listPage<KubeObject>(transport, collection, options, token, () => {
        items = [];
        return (item) => items.push(item);
      });
      token = page.continue;
    } catch (error) {
      if (!hasStatus(error, 410) || restarts++ === maxRestarts) throw error;
      token = undefined;
      continue;
    }
    for (const item of items) {
      const key = `${item.metadata.namespace}/${item.metadata.name}`;
      if (given.has(key)) continue;
      given.add(key);
      yield item as T;
    }
    if (!token) return;
  }
}

/**
 * Gives `sink` a whole list, and resolves to its version. Two pages are under way at a time, so that the server makes
 * the next while this process reads the last.
 */
export async function listInto<T>(
  transport: Transport,
  collection: Collection,
  options: ListOptions,
  sink: Pick<ObjectSink<T>, 'beginList' | 'put'>,
): Promise<string> {
  let isOver = false;
  const put = (item: T): void => (isOver ? undefined : sink.put(item));

  function startPage(token: string): { head: Promise<ListMetadata>; whole: Promise<void> } {
    let onHead: (metadata: ListMetadata) => void = () => {};
    const early = new Promise<ListMetadata>((resolve) => (onHead = resolve));
    const page = listPage(transport, collection, options, token, () => put, onHead);
    const head = Promise.race([early, page]);
    const whole = Promise.all([head, page]).then(([firstTry, lastTry]) => {
      // The next page went on from where the first try ended, so objects between the two would be missed.
      if (firstTry.continue !== lastTry.continue)
        throw new KubeError(`A page of ${collection.plural} changed when it was asked for again.`, 410);
    });
    // Nobody waits for this page if the one before it fails.
    whole.catch(() => {});
    return { head, whole };
  }

  try {
    // The first page goes alone: if it is asked for again, it is of a later moment.
    let last = await listPage(transport, collection, options, undefined, () => (sink.beginList(), put));
    let before: Promise<void> | undefined;
    while (last.continue) {
      const { head, whole } = startPage(last.continue);
      [last] = await Promise.all([head, before]);
      before = whole;
    }
    await before;
    return last.resourceVersion;
  } finally {
    isOver = true;
  }
}

/** One page of a consistent list. `begin` is called for each try, and gives what is to hear of its items. */
function listPage<T>(
  transport: Transport,
  collection: Collection,
  options: ListOptions,
  token: string | undefined,
  begin: () => (item: T) => void,
  onHead?: (metadata: ListMetadata) => void,
): Promise<ListMetadata> {
  const call = buildCall('list', collection, options, { limit: String(pageSize), continue: token });
  return transport.read({ ...call, timeoutMs: 30_000 }, (body) => readListPage(body, begin(), onHead));
}

/** Lists and watches select their objects in the same way. */
export function buildCall(
  verb: 'list' | 'watch',
  collection: Collection,
  { labelSelector, fieldSelector, metadataOnly, signal, retries }: ListOptions,
  query: Call['query'],
): Call {
  const kind = verb === 'list' ? 'PartialObjectMetadataList' : 'PartialObjectMetadata';
  return {
    verb,
    path: buildPath(collection),
    query: { labelSelector, fieldSelector, ...query },
    // A server that cannot leave the rest out sends whole objects.
    accept: metadataOnly ? `application/json;as=${kind};g=meta.k8s.io;v=v1, application/json` : undefined,
    signal,
    retries,
  };
}
