import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import type { Timings } from '../../src/core/config/timings.js';
import { tempFolder } from './temp.js';

export const cliPath = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** The Lease keeps its real duration: a leader that a busy machine starves for longer than a short one steps down. */
const shortTimings: Partial<Timings> = {
  leaseRenewPeriod: 1000,
  leaseRetryPeriod: 500,
  scanBackoff: 1000,
  objectBatchPeriod: 300,
  neededRightsRetry: 500,
  housekeepingPeriod: 200,
  idleHousekeepingPeriod: 1000,
  cleanUpRetry: 1000,
  saveRetry: 500,
  maxArchivePeriod: 2000,
};

export interface CliOptions {
  /** Replaces some of the short timings. */
  timings?: Partial<Timings>;
  /** Runs dist/cli.js itself, with the real timings. Outside ava, as in the benchmarks, every command does. */
  asShipped?: boolean;
  env?: Record<string, string>;
  /** Runs that share a home share a cache. By default each has its own. */
  home?: string;
  cwd?: string;
}

export interface CliResult {
  exitCode: number | undefined;
  stdout: string;
  stderr: string;
}

/** Runs the built command to its end. A non-zero exit is a result, not an error. */
export async function runCli(
  args: string[],
  options: CliOptions & { input?: string | Uint8Array } = {},
): Promise<CliResult> {
  const { exitCode, stdout, stderr } = await execa(process.execPath, [...chooseEntry(options), ...args], {
    ...isolated(options),
    extendEnv: false,
    input: options.input ?? '',
    reject: false,
    timeout: 200_000,
  });
  return { exitCode, stdout, stderr };
}

/** The arguments for Node that come before the command's own. */
export function chooseEntry({ timings, asShipped }: CliOptions): string[] {
  const bundle = process.env.PRODUCT_BUNDLE;
  if (asShipped || !bundle) return [cliPath];
  return [...(JSON.parse(bundle) as string[]), JSON.stringify({ ...shortTimings, ...timings })];
}

/** Nothing of the developer's own reaches the command: no kubeconfig, cache, proxy or option. */
export function isolated({ env, home = tempFolder(), cwd = home }: CliOptions) {
  return { cwd, env: { PATH: process.env.PATH, HOME: home, XDG_CACHE_HOME: join(home, '.cache'), ...env } };
}
