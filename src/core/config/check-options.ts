import { UsageError } from '../model/errors.js';
import type { OptionName, Options } from './options.js';

/** Refuses options that are each right, but not together. */
export async function checkOptions(options: Options, given: ReadonlySet<OptionName>): Promise<void> {
  const problem = conflictIn(options) ?? (given.has('schedule') ? await scheduleProblem(options) : undefined);
  if (problem) throw new UsageError(problem);
}

function conflictIn(options: Options): string | undefined {
  const fromFiles = options.strategy === 'file';
  if (fromFiles && !options.input?.length) {
    return '--strategy file needs something to read. Add --input with a file, a folder, or - for standard input.';
  }
  if (!fromFiles && options.input?.length) {
    return `--input implies --strategy file, but the strategy is ${options.strategy}. Remove one of the two.`;
  }
  if (options.tls === 'files' && !(options.tlsCertFile && options.tlsKeyFile)) {
    return '--tls files needs both --tls-cert-file and --tls-key-file.';
  }
  if (options.tls !== 'files' && (options.tlsCertFile ?? options.tlsKeyFile)) {
    return '--tls-cert-file and --tls-key-file are used only with --tls files. Add that, or remove them.';
  }
  if (options.profiling && options.uiListen === 'off') {
    return '--profiling serves on --ui-listen, which is off. Give --ui-listen an address such as 127.0.0.1:9981.';
  }
  if (options.archive === undefined && (options.archiveKey ?? options.archiveEndpoint)) {
    return '--archive-key and --archive-endpoint are used only with --archive. Add that, or remove them.';
  }
  const needsNodes = [
    options.store === 'cluster' && '--store cluster',
    options.leaderElect && '--leader-elect',
    options.policyReports && '--policy-reports',
  ].find(Boolean);
  if (fromFiles && needsNodes)
    return `${needsNodes} is for a cluster's own nodes, not for --input. Remove one of the two.`;
  return undefined;
}

async function scheduleProblem({ schedule }: Options): Promise<string | undefined> {
  const { validate } = await import('node-cron');
  if (validate(schedule)) return undefined;
  return `--schedule cannot be ${JSON.stringify(schedule)}: expected a cron expression such as "*/15 * * * *", or six fields with seconds first`;
}
