import { z } from 'zod';
import type { OptionName, Options } from '../../core/config/options.js';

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
  hasLease: z.boolean(),
});

type Settings = Partial<z.infer<typeof settingsSchema>>;

export function encodeSettings(options: Options, state: Pick<Settings, 'waiverText' | 'hasLease'>): string {
  return JSON.stringify(settingsSchema.parse({ ...options, ...state }));
}

/** Undefined where the text is not a daemon's settings. */
export function readSettings(text: string | undefined): Settings | undefined {
  try {
    return settingsSchema.partial().parse(JSON.parse(text ?? ''));
  } catch {
    return undefined;
  }
}

/** The user's own options win. */
export function withSettings(
  options: Options,
  given: ReadonlySet<OptionName>,
  text: string,
): { options: Options; waiverText: string | undefined } | undefined {
  const settings = readSettings(text);
  if (!settings) return undefined;
  const inherited = Object.entries(settings).filter(([name]) => isOption(name) && !given.has(name));
  return { options: { ...options, ...Object.fromEntries(inherited) }, waiverText: settings.waiverText };
}

function isOption(name: string): name is OptionName {
  return name !== 'waiverText' && name !== 'hasLease';
}
