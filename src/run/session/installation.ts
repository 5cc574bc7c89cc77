import type { Options } from '../../core/config/options.js';
import { hasStatus, type KubeApi } from '../../core/kube/api.js';
import { Anchor } from '../../keep/store/anchor.js';
import { withSettings } from './shared-settings.js';
import type { Context } from './context.js';

/** What a command line finds of the exporter in a namespace. */
export interface Installation {
  readonly namespace: string;
  /** Undefined where the store is `dir`. */
  readonly anchor: Anchor | undefined;
  /** With the installation's `cronjob`, and its daemon's settings where the user gave none. */
  readonly options: Options;
  readonly waiverText?: string | undefined;
}

export async function findInstallation(context: Context, api: KubeApi): Promise<Installation> {
  const { given, log } = context;
  const namespace = context.options.namespace ?? api.defaultNamespace;
  const anchor = await chooseAnchor(context, api, !given.has('cronjob'));
  const options = { ...context.options, cronjob: anchor?.cronjob ?? context.options.cronjob };
  const inherited =
    anchor?.settings === undefined ? undefined : withSettings(options, given, anchor.settings);
  if (anchor?.settings && !inherited)
    log.warn("The daemon's settings cannot be read, so the defaults apply.");
  return { namespace, anchor, options, ...inherited };
}

/** Settles `--store`. With `anyName`, a namespace's only installation is taken, whatever its template is called. */
export async function chooseAnchor(
  { options, signal }: Context,
  api: KubeApi,
  anyName: boolean,
): Promise<Anchor | undefined> {
  if (options.store === 'dir') return undefined;
  const namespace = options.namespace ?? api.defaultNamespace;
  // Replicas serve the same results only from a store that they share.
  const isRequired = options.store === 'cluster' || (options.leaderElect && options.cacheDir === undefined);
  const found = await Anchor.find(api, namespace, options.cronjob, anyName, signal).catch(
    (error: unknown) => {
      if (isRequired || !hasStatus(error, 403)) throw error;
      return undefined;
    },
  );
  return found ?? (isRequired ? new Anchor(api, namespace, options.cronjob) : undefined);
}
