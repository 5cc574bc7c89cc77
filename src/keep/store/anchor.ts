import type { V1ConfigMap } from '@kubernetes/client-node';
import type { Logger } from 'pino';
import { unlessStatus, type KubeApi, type KubeObject } from '../../core/kube/api.js';
import { configMaps } from '../../core/kube/collections.js';
import { ExpectedError, getErrorMessage, UsageError } from '../../core/model/errors.js';
import { anchorLabel, anchorName, productName } from '../../core/model/names.js';

type AnchorMap = KubeObject & Pick<V1ConfigMap, 'data'>;

const settingsKey = 'settings.json';
const ownerAnnotation = `${productName}/settings-owner`;
const publishRetryPause = 15_000;

/** The ConfigMap that owns a cluster store's records, and tells command lines the daemon's settings. */
export class Anchor {
  #object: AnchorMap | undefined;
  /** Once one has been seen, its absence is an uninstall, which must leave nothing behind. */
  #hasExisted: boolean;
  #publishAfter = 0;

  constructor(
    private readonly api: KubeApi,
    readonly namespace: string,
    readonly cronjob: string,
    object?: AnchorMap,
  ) {
    this.#object = object;
    this.#hasExisted = object !== undefined;
  }

  /** With `anyName`, a namespace's only anchor is taken, whatever its template is called. */
  static async find(
    api: KubeApi,
    namespace: string,
    cronjob: string,
    anyName: boolean,
    signal: AbortSignal,
  ): Promise<Anchor | undefined> {
    const named = await api.get<AnchorMap>(configMaps(namespace), anchorName(cronjob), {
      signal,
      retries: 2,
    });
    if (named || !anyName) return named && new Anchor(api, namespace, cronjob, named);

    const found: Anchor[] = [];
    for await (const object of api.list<AnchorMap>(configMaps(namespace), {
      labelSelector: anchorLabel,
      signal,
    })) {
      found.push(new Anchor(api, namespace, object.metadata.labels?.[anchorLabel] ?? '', object));
    }
    if (found.length > 1) {
      const choices = found.map((anchor) => `--cronjob ${anchor.cronjob}`).join(' or ');
      throw new UsageError(`Namespace "${namespace}" holds several installations. Choose one: ${choices}`);
    }
    return found[0];
  }

  get settings(): string | undefined {
    return this.#object?.data?.[settingsKey];
  }

  /** Which daemon the settings are of. A release that does not say so leaves it undefined. */
  get owner(): string | undefined {
    return this.#object?.metadata.annotations?.[ownerAnnotation];
  }

  /** Makes the anchor where there has never been one. */
  async uid(): Promise<string> {
    if (!this.#object && !this.#hasExisted) this.#see(await this.#create());
    if (this.#object?.metadata.uid) return this.#object.metadata.uid;
    throw new ExpectedError(
      `ConfigMap "${anchorName(this.cronjob)}", which owns the stored results, is gone from namespace "${this.namespace}". Install the chart again, or restart the exporter.`,
    );
  }

  follow(signal: AbortSignal): void {
    this.api.inform<AnchorMap, AnchorMap>(configMaps(this.namespace), {
      fieldSelector: `metadata.name=${anchorName(this.cronjob)}`,
      signal,
      keep: (object) => object,
      onChange: (_name, after) => this.#see(after),
    });
  }

  /** Writes only where the anchor says something else. */
  async publish(settings: string | undefined, owner: string, log: Logger): Promise<void> {
    if ((settings === this.settings && owner === this.owner) || performance.now() < this.#publishAfter)
      return;
    try {
      await this.uid();
      this.#see(
        await this.api.patch(configMaps(this.namespace), anchorName(this.cronjob), {
          metadata: { annotations: { [ownerAnnotation]: owner } },
          data: { [settingsKey]: settings },
        }),
      );
    } catch (error) {
      this.#publishAfter = performance.now() + publishRetryPause;
      log.warn(`Commands may use outdated settings: ${getErrorMessage(error)}`);
    }
  }

  #see(object: AnchorMap | undefined): void {
    this.#object = object;
    this.#hasExisted ||= object !== undefined;
  }

  async #create(): Promise<AnchorMap | undefined> {
    const metadata = { name: anchorName(this.cronjob), labels: { [anchorLabel]: this.cronjob } };
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata };
    const created = await unlessStatus(this.api.create<AnchorMap>(configMaps(this.namespace), object), 409);
    return created ?? this.api.get(configMaps(this.namespace), metadata.name);
  }
}
