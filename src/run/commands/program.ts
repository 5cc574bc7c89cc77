import { Command, InvalidArgumentError, Option } from 'commander';
import {
  findOptionDoc,
  formatFlag,
  optionNames,
  variablePrefix,
  type OptionDoc,
} from '../../core/config/options.js';
import { readVersion } from '../../core/config/version.js';
import { productName } from '../../core/model/names.js';
import { toOneLine } from '../../core/model/text.js';
import { definitions, type CommandDefinition, type CommandName } from './definitions.js';

interface Invocation {
  readonly name: CommandName;
  readonly args: string[];
  /** Options and the command's own flags, as typed. */
  readonly flags: Record<string, unknown>;
}

const footer = `
Exit codes: 0 success, 1 failure or an incomplete answer, 2 wrong usage, 3 findings (check and --fail-on).`;

const otherSpellings = `
An option that is not listed under "Options" can also be set by a variable, such as
${variablePrefix}LOG_LEVEL, or by a key in the --config file, such as logLevel.`;

/** Throws a CommanderError, having said why, where the arguments are wrong or asked for help. */
export function parseArguments(args: string[]): Invocation {
  let invocation: Invocation | undefined;
  const program = buildProgram((found) => (invocation = found));
  program.parse(args.map(normalizeSwitch), { from: 'user' });
  return invocation as Invocation;
}

export function buildProgram(onInvoked?: (invocation: Invocation) => void): Command {
  const program = new Command(productName)
    .description('Keeps every node of a Kubernetes cluster checked against the CIS benchmark.')
    .version(readVersion())
    .configureHelp({ helpWidth: 110 })
    .addHelpText('afterAll', footer)
    .exitOverride();
  // Declared here, options may stand before the command's name as well as after it.
  for (const option of buildOptions([])) program.addOption(option);

  for (const [name, definition] of Object.entries(definitions) as [CommandName, CommandDefinition][]) {
    const command = name.split(' ').reduce(ensureCommand, program).description(definition.summary);
    if (definition.args) command.arguments(definition.args);
    if (definition.notes) command.addHelpText('after', `\n${definition.notes}`);
    if (definition.groups.length > 0) command.addHelpText('after', otherSpellings);
    for (const [flagName, flag] of Object.entries(definition.flags ?? {})) {
      command.addOption(buildOption(flagName, flag));
      if (flag.negation) command.addOption(buildNegation(flagName, flag.negation));
    }
    for (const option of buildOptions(definition.groups)) command.addOption(option);
    command.action(() => onInvoked?.({ name, args: command.args, flags: command.optsWithGlobals() }));
  }
  for (const group of program.commands.filter(({ commands }) => commands.length > 0)) {
    group.description(group.commands.map((inner) => `${inner.name()}: ${inner.description()}`).join('\n'));
  }
  return program;
}

function ensureCommand(parent: Command, name: string): Command {
  return parent.commands.find((command) => command.name() === name) ?? parent.command(name);
}

function buildOptions(shown: CommandDefinition['groups']): Option[] {
  const config: OptionDoc = { group: 'General', argument: 'file', help: 'YAML file of options' };
  return [...optionNames, 'config' as const].flatMap((name) => {
    const doc = name === 'config' ? config : findOptionDoc(name);
    const option = buildOption(name, doc).helpGroup(`${doc.group}:`).hideHelp(!shown.includes(doc.group));
    return doc.argument ? [option] : [option, buildNegation(name).hideHelp()];
  });
}

function buildOption(name: string, doc: Omit<OptionDoc, 'group'>): Option {
  const { argument, help, preset, derived, short, repeatable } = doc;
  const fallback = derived ?? (preset === 'false' ? undefined : preset);
  const syntax = `${short ? `-${short}, ` : ''}${formatFlag(name)}${argument ? ` <${argument}>` : ''}`;
  const text = `${help}${repeatable ? '; repeatable' : ''}${fallback ? ` (default: ${fallback})` : ''}`;
  return handleRepeats(new Option(syntax, text), repeatable);
}

function buildNegation(name: string, help?: string): Option {
  return new Option(formatFlag(name).replace('--', '--no-'), help);
}

/** A second file, name or time is refused, since the answer would seem to be about both. A setting is overridden. */
function handleRepeats(option: Option, isRepeatable?: boolean): Option {
  if (isRepeatable) return option.argParser((value, values: string[] = []) => [...values, value]);
  if (!option.required) return option;
  return option.argParser((value, earlier: string | undefined) => {
    if (earlier === undefined || earlier === value) return value;
    if (!/<(duration|number|size|cron|address|mode|kind|level)>/.test(option.flags))
      throw new InvalidArgumentError(`It is given twice, first as '${earlier}', and takes one value.`);
    console.error(toOneLine(`warning: ${option.long} is given twice. "${value}" replaces "${earlier}".`));
    return value;
  });
}

/** Kubernetes manifests write switches as `--leader-elect=true`. */
function normalizeSwitch(argument: string): string {
  const [, name = '', value] = /^--([\w-]+)=(true|false)$/.exec(argument) ?? [];
  const isSwitch = optionNames.some(
    (option) => formatFlag(option) === `--${name}` && !findOptionDoc(option).argument,
  );
  return isSwitch ? `--${value === 'false' ? 'no-' : ''}${name}` : argument;
}
