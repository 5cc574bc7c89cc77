import { isDeepStrictEqual } from 'node:util';
import { hasStatus, type Collection, type KubeApi } from '../../core/kube/api.js';
import { ExpectedError } from '../../core/model/errors.js';
import { isOurs, managedBy } from './labels.js';
import type { Manifest } from './rbac.js';

/** Brings objects to their wanted state, and touches none that is someone else's. */
export class Reconciler {
  constructor(
    private readonly api: KubeApi,
    private readonly signal: AbortSignal,
    private readonly print: (line: string) => void,
  ) {}

  find(object: Manifest): Promise<Manifest | undefined> {
    return this.api.get(findCollection(object), object.metadata.name, { signal: this.signal });
  }

  /** Call it before the first change, so that a refusal leaves nothing half made. */
  async refuseForeign(objects: readonly Manifest[], hint: string): Promise<void> {
    const foreign = (await this.#findAll(objects)).filter((object) => !isOurs(object));
    if (foreign.length === 0) return;
    const lines = foreign.map(
      (one) => `  ${formatName(one)}, managed by ${one.metadata.labels?.[managedBy] ?? 'someone else'}`,
    );
    throw new ExpectedError(
      `Nothing was changed, because these are there already:\n${lines.join('\n')}\n${hint}`,
    );
  }

  async ensure(objects: readonly Manifest[]): Promise<void> {
    for (const object of objects) {
      const action = await this.#write(object).catch((error: unknown) => {
        if (hasStatus(error, 409)) return this.#write(object);
        throw error;
      });
      this.print(`${formatName(object)} ${action}`);
    }
  }

  /** The objects that exist and are ours, last first. */
  async owned(objects: readonly Manifest[]): Promise<Manifest[]> {
    return (await this.#findAll(objects)).filter(isOurs).reverse();
  }

  /** Returns the number of objects that there were to remove. */
  async remove(objects: readonly Manifest[], dryRun = false): Promise<number> {
    const owned = await this.owned(objects);
    for (const object of owned) {
      if (dryRun) this.print(`${formatName(object)} would be removed`);
      else if (await this.#delete(object)) this.print(`${formatName(object)} removed`);
    }
    return owned.length;
  }

  async #findAll(objects: readonly Manifest[]): Promise<Manifest[]> {
    return (await Promise.all(objects.map((object) => this.find(object)))).filter((one) => one !== undefined);
  }

  async #write(wanted: Manifest): Promise<'created' | 'updated' | 'unchanged'> {
    const [collection, call] = [findCollection(wanted), { signal: this.signal }];
    const found = await this.find(wanted);
    if (found && !isOurs(found)) return 'unchanged';
    // A binding's role cannot be changed in place.
    if (!found || !isDeepStrictEqual(found.roleRef, wanted.roleRef)) {
      if (found) await this.#delete(found);
      await this.api.create(collection, wanted, call);
      return found ? 'updated' : 'created';
    }
    const metadata = {
      ...found.metadata,
      labels: { ...found.metadata.labels, ...wanted.metadata.labels },
      annotations: { ...found.metadata.annotations, ...wanted.metadata.annotations },
    };
    // The API server fills in defaults, and keeps the version where the outcome is what it has.
    const written = await this.api.replace<Manifest>(collection, { ...found, ...wanted, metadata }, call);
    return written.metadata.resourceVersion === found.metadata.resourceVersion ? 'unchanged' : 'updated';
  }

  #delete(object: Manifest): Promise<boolean> {
    const { name, uid } = object.metadata;
    return this.api.remove(findCollection(object), name, { uid, signal: this.signal });
  }
}

/** As kubectl writes it: `cronjob/kube-bench`. */
function formatName({ kind, metadata }: Manifest): string {
  return `${kind.toLowerCase()}/${metadata.name}`;
}

function findCollection({ apiVersion, kind, metadata }: Manifest): Collection {
  return { apiVersion, plural: `${kind.toLowerCase()}s`, namespace: metadata.namespace };
}
