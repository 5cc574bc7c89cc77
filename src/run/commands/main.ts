import { setMaxListeners } from 'node:events';
import { CommanderError } from 'commander';
import type { Logger, LoggerOptions } from 'pino';
import { loadOptions } from '../../core/config/load-options.js';
import type { Options } from '../../core/config/options.js';
import { parseValues } from '../../core/config/problems.js';
import { defaultTimings, type Timings } from '../../core/config/timings.js';
import { ExpectedError, getErrorCode, getErrorMessage, UsageError } from '../../core/model/errors.js';
import { toPrintable } from '../../core/model/text.js';
import { definitions, type CommandContext, type CommandDefinition, type CommandName } from './definitions.js';
import { exitCodes, type ExitCode } from './outcome.js';
import { parseArguments } from './program.js';

/** A command that returns no code has succeeded. */
type Command<Name extends CommandName> =
  | { run: (context: CommandContext<Name>) => Promise<ExitCode | void> }
  // A command that logs nothing starts sooner without the logger.
  | { runWithoutLog: (context: Omit<CommandContext<Name>, 'log'>) => Promise<ExitCode> };

/** A command's code is imported only when it runs. */
const commands: { [Name in CommandName]: () => Promise<Command<Name>> } = {
  serve: () => import('../daemon/serve.js'),
  scan: () => import('./scan.js'),
  status: () => import('./status.js'),
  offenders: () => import('./offenders.js'),
  report: () => import('./report.js'),
  fix: () => import('./fix.js'),
  check: () => import('./check.js'),
  changes: () => import('./changes.js'),
  diff: () => import('./diff.js'),
  'waivers draft': async () => ({ run: (await import('./drafts.js')).draftWaivers }),
  'waivers check': () => import('./waivers-check.js'),
  'reviews draft': async () => ({ run: (await import('./drafts.js')).draftReviews }),
  audit: () => import('./audit.js'),
  'archive verify': () => import('./archive-verify.js'),
  fleet: () => import('./fleet.js'),
  doctor: () => import('./doctor.js'),
  bootstrap: () => import('./bootstrap.js'),
  probe: () => import('./probe.js'),
  kubeconfig: () => import('./kubeconfig.js'),
};

/** Kubernetes and impatient people both expect a process to be gone by then. */
const shutdownLimit = 4500;

export async function main(args: string[], timings: Timings = defaultTimings): Promise<void> {
  const signal = abortOnSignals();
  let outputError: unknown;
  // `| head` closes the pipe early, which is no failure.
  process.stdout.on('error', (error) => {
    if (getErrorCode(error) !== 'EPIPE') outputError ??= error;
  });
  const exitCode = await run(args, timings, signal).catch((error: unknown) => explain(error, signal));
  await new Promise((resolve) => process.stdout.write('', () => setImmediate(resolve)));
  const isOutputLost = outputError !== undefined && exitCode === exitCodes.done;
  if (isOutputLost) console.error(`error: Could not write the output: ${getErrorMessage(outputError)}`);
  process.stderr.write('', () => process.exit(isOutputLost ? exitCodes.failed : exitCode));
}

async function run(argv: string[], timings: Timings, signal: AbortSignal): Promise<ExitCode> {
  const { name, args, flags: typed } = parseArguments(argv);
  const { options, given } = await loadOptions(typed, process.env);
  const definition: CommandDefinition = definitions[name];
  const kinds = Object.entries(definition.flags ?? {}).map(([flag, { value }]) => [flag, value] as const);
  // The type of `commands` holds each command to the flags of its own definition.
  const flags = parseValues(typed, Object.fromEntries(kinds)) as never;
  const command = await commands[name]();
  const context = { options, given, flags, args, timings, signal };
  if ('runWithoutLog' in command) return command.runWithoutLog(context);
  return (await command.run({ ...context, log: await createLogger(options) })) ?? exitCodes.done;
}

function explain(error: unknown, signal: AbortSignal): ExitCode {
  if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.done : exitCodes.usage;
  if (signal.aborted) console.error('Interrupted.');
  else if (error instanceof ExpectedError) console.error(`error: ${toPrintable(error.message)}`);
  else console.error(error);
  return error instanceof UsageError ? exitCodes.usage : exitCodes.failed;
}

function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM']) {
    process.on(name, () => {
      controller.abort();
      setTimeout(() => process.exit(exitCodes.failed), shutdownLimit).unref();
    });
  }
  return controller.signal;
}

async function createLogger({ logLevel, logFormat }: Options): Promise<Logger> {
  const { destination, pino, stdTimeFunctions } = (await import('pino')).default;
  const settings: LoggerOptions = {
    level: logLevel,
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  };
  if ((logFormat ?? (process.stderr.isTTY ? 'pretty' : 'json')) === 'json') {
    return pino(settings, destination({ fd: process.stderr.fd, sync: true }));
  }
  const { build } = await import('pino-pretty');
  const colorize = process.stderr.isTTY && process.stderr.hasColors();
  return pino(settings, build({ destination: process.stderr.fd, sync: true, singleLine: true, colorize }));
}
