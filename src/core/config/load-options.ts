import { UsageError } from '../model/errors.js';
import { checkOptions } from './check-options.js';
import {
  flagOf,
  optionNames,
  optionsSchema,
  variableOf,
  variablePrefix,
  type OptionName,
  type Options,
  type Setting,
} from './options.js';
import { nearest, wrongValue } from './problems.js';

/** Kubernetes puts these in every pod beside a Service that is named like the product. */
const serviceLink = /_(SERVICE_(HOST|PORT\w*)|PORT(_\d+_\w+)?)$/;

export async function loadOptions(
  flags: Record<string, unknown>,
  environment: NodeJS.ProcessEnv,
): Promise<{ options: Options; given: Set<OptionName> }> {
  const file = (flags.config as string | undefined) ?? environment[variableOf('config')];
  const fromFile = file ? await (await import('./config-file.js')).readConfigFile(file) : [];
  const settings = new Map(
    [...fromFile, ...fromVariables(environment), ...fromFlags(flags)].map((one) => [one.name, one]),
  );

  const parsed = optionsSchema.safeParse(
    Object.fromEntries([...settings].map(([name, { value }]) => [name, value])),
  );
  if (!parsed.success) {
    const problems = parsed.error.issues.map((issue) => {
      const { origin, value } = settings.get(issue.path[0] as OptionName) as Setting;
      return wrongValue(origin, value, issue);
    });
    throw new UsageError(problems.join('\n'));
  }
  const given = new Set(settings.keys());
  const implied = parsed.data.input?.length && !given.has('strategy') ? { strategy: 'file' as const } : {};
  const options = { ...parsed.data, ...implied };
  await checkOptions(options, given);
  return { options, given };
}

function fromFlags(flags: Record<string, unknown>): Setting[] {
  return optionNames
    .filter((name) => flags[name] !== undefined)
    .map((name) => ({ name, value: flags[name], origin: flagOf(name) }));
}

function fromVariables(environment: NodeJS.ProcessEnv): Setting[] {
  const known = [...optionNames, 'config'].map(variableOf);
  for (const variable of Object.keys(environment)) {
    if (variable.startsWith(variablePrefix) && !known.includes(variable) && !serviceLink.test(variable)) {
      throw new UsageError(`${variable} is not an option. Did you mean ${nearest(variable, known)}?`);
    }
  }
  return optionNames
    .map((name) => ({ name, value: environment[variableOf(name)], origin: variableOf(name) }))
    .filter(({ value }) => value);
}
