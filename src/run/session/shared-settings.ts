import { z } from 'zod';
import type { Options } from '../../core/config/options.js';
import { tryParse } from '../../core/model/errors.js';
import { noDecisions } from '../../core/model/waiver.js';
import type { Policy } from '../../decide/view/policy.js';
import type { ClusterContext } from './open-results.js';
import { buildPolicy } from './policy.js';

/** What a daemon tells command lines through the anchor, so that they give its answers. */
const settingsSchema = z.object({
  strategy: z.enum(['job', 'pod', 'daemonset']),
  label: z.string(),
  ttl: z.number(),
  clusterTtl: z.number(),
  staleAfter: z.number().optional(),
  schedule: z.string(),
  timezone: z.string().optional(),
  // A command line shares the daemon's Jobs, and must not give up on one before the daemon would.
  jobTimeout: z.number(),
  clusterJobTimeout: z.number(),
  startTimeout: z.number(),
  maxLogSize: z.number(),
  concurrency: z.number(),
  qps: z.number(),
  nodeSelector: z.string().optional(),
  enforce: z.array(z.string()).optional(),
  clusterName: z.string().optional(),
  nodeGroupLabel: z.array(z.string()),
  objectChecks: z.enum(['auto', 'on', 'off']),
  waiverText: z.string().optional(),
});

type SharedSettings = Partial<z.infer<typeof settingsSchema>>;

export function encodeSettings(options: Options, waiverText: string | undefined): string {
  return JSON.stringify(settingsSchema.parse({ ...options, waiverText }));
}

/** Undefined where the text is not a daemon's settings. */
export function readSettings(text: string | undefined): SharedSettings | undefined {
  return tryParse(() => settingsSchema.partial().parse(JSON.parse(text ?? '')));
}

/** The user's own options win. */
export function withSettings(options: Options, given: ReadonlySet<string>, shared: SharedSettings): Options {
  const inherited = Object.entries(shared).filter(([name]) => name !== 'waiverText' && !given.has(name));
  return { ...options, ...Object.fromEntries(inherited) };
}

/** The options that shape what is stored of a node, as the store's daemon has them. */
export function withStoredShape({ anchor, options }: ClusterContext): Options {
  const shared = readSettings(anchor?.settings);
  if (!shared) return options;
  const { nodeSelector, nodeGroupLabel = options.nodeGroupLabel } = shared;
  return { ...options, nodeSelector, nodeGroupLabel };
}

/** The policy of the store's daemon. Whoever else writes to its store goes by that, whatever their own options say. */
export async function readSharedPolicy({ anchor, options }: ClusterContext): Promise<Policy | undefined> {
  const shared = readSettings(anchor?.settings);
  if (!shared) return undefined;
  const { waiverText, staleAfter, enforce, timezone, clusterName = '' } = shared;
  const decisions = waiverText
    ? (await import('../../decide/waivers/parse-waivers.js')).parseWaivers(waiverText, "the daemon's waivers")
    : noDecisions;
  return buildPolicy({ ...options, ...shared, staleAfter, enforce, timezone }, clusterName, decisions);
}

/**
 * How the store's daemon scans, where that is not as `options` say. Scanning in another way would store its
 * failures as the nodes', and make pods that the daemon does not clear away.
 */
export function findOtherStrategy({
  anchor,
  options,
}: ClusterContext): { options: Options; flags: string } | undefined {
  const { strategy = options.strategy, label = options.label } = readSettings(anchor?.settings) ?? {};
  if (strategy === options.strategy && (strategy !== 'daemonset' || label === options.label))
    return undefined;
  const flags = `--strategy ${strategy}${strategy === 'daemonset' ? ` --label ${label}` : ''}`;
  return { options: { ...options, strategy, label }, flags };
}
