import type { Options } from '../../core/config/options.js';
import type { Clock } from '../../core/model/clock.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { Policy } from '../../decide/view/policy.js';
import { viewResults } from '../../decide/view/results.js';
import { policyFrom } from './policy.js';
import type { Context } from './context.js';
import type { Source } from './source.js';
import { noDecisions, type Decisions } from '../../core/model/waiver.js';

export interface Session extends Source {
  readonly policy: () => Policy;
  readonly now: Clock;
  readonly view: () => ClusterView;
}

/** `withHistory` keeps what `--input` files say in the cache folder, so that changes between them show. */
export async function withSession<T>(
  context: Context,
  withHistory: boolean,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const ownWaivers = await readOwnWaivers(context.options);
  const source =
    context.options.strategy === 'file'
      ? await (await import('./file-source.js')).openFiles(context, withHistory, ownWaivers)
      : await (await import('./cluster-source.js')).openCluster(context);
  try {
    const policy = await policyFrom(
      source.options,
      source.cluster,
      ownWaivers ?? (await daemonWaivers(source.waiverText)),
    );
    const { store } = source;
    const results = { ...source, records: store.records, history: () => store.history, policy: () => policy };
    const { now = Date.now } = source;
    return await work({ ...source, now, policy: results.policy, view: () => viewResults(results, now()) });
  } finally {
    source.close();
  }
}

async function readOwnWaivers({ waivers }: Options): Promise<Decisions | undefined> {
  return waivers === undefined
    ? undefined
    : (await import('../../decide/waivers/waiver-file.js')).readWaiverFile(waivers);
}

async function daemonWaivers(text: string | undefined): Promise<Decisions> {
  return text
    ? (await import('../../decide/waivers/parse-waivers.js')).parseWaivers(text, "the daemon's waivers")
    : noDecisions;
}
