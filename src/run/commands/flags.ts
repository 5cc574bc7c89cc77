// A flag is what `--help` says of it and how its value is read. These are the kinds of flag.
import { z } from 'zod';
import type { OptionDoc } from '../../core/config/options.js';
import * as value from '../../core/config/values.js';
import { UsageError } from '../../core/model/errors.js';
import { toOneLine } from '../../core/model/text.js';

/** The flag's name is its key in a command's `flags`: `ifStale` is `--if-stale`. */
export interface Flag<Value = unknown> extends Omit<OptionDoc, 'group'> {
  /** The help of the flag's `--no-` form, if it has one. */
  readonly negation?: string;
  readonly value: z.ZodType<Value>;
}

/** `preset` is the default, as it would be typed. */
export function defineFlag<T>(argument: string, kind: z.ZodType<T>, help: string): Flag<T | undefined>;
export function defineFlag<T>(argument: string, kind: z.ZodType<T>, help: string, preset: string): Flag<T>;
export function defineFlag(argument: string, kind: z.ZodType, help: string, preset?: string): Flag {
  return { argument, help, preset, value: preset === undefined ? kind.optional() : kind.prefault(preset) };
}

export function defineSwitch(help: string): Flag<boolean> {
  return { help, value: value.toggle.default(false) };
}

/** For `bootstrap`, which keeps its last choice where neither form is given. */
export function defineNegatable(help: string, negation: string): Flag<boolean | undefined> {
  return { help, negation, derived: 'as last time, else on', value: value.toggle.optional() };
}

/** An unset shell variable must not turn a filter into one that everything, or nothing, passes. */
const names = value.list.refine((values) => values.length > 0, 'expected at least one value');

export function defineList(argument: string, help: string): Flag<string[] | undefined> {
  return { argument, help, repeatable: true, value: names.optional() };
}

export function defineChoices<const Choices extends readonly [string, ...string[]]>(
  argument: string,
  known: Choices,
  help: string,
): Flag<Choices[number][] | undefined> {
  const chosen = z.array(value.choice(...known)) as z.ZodType<Choices[number][], string[]>;
  return { argument, help, repeatable: true, value: names.pipe(chosen).optional() };
}

export function defineOutput(
  formats: object,
  noun: string,
): { format: Flag<string | undefined>; output: Flag<string> } {
  const known = Object.keys(formats) as [string, ...string[]];
  const help = `${known.join(', ')} (default: from the extension of --output, else table)`;
  return {
    format: defineFlag('name', value.choice(...known), help),
    output: { ...outputFile, help: `write to this file, and replace it only once the ${noun} is complete` },
  };
}

export function defineDraftFlags(
  noun: string,
  owner: string,
): Record<'owner' | 'reason' | 'expires', Flag<string | undefined>> & { output: Flag<string> } {
  const words = z.string().min(1, 'expected some words');
  const defineLine = (argument: string, field: string, max: number): Flag<string | undefined> => {
    const line = value.text.transform(toOneLine).pipe(words.max(max, `expected at most ${max} characters`));
    return defineFlag(argument, line, `the ${field} of each entry (default: left to fill in)`);
  };
  return {
    owner: defineLine('name', owner, 253),
    reason: defineLine('text', 'reason', 4000),
    expires: defineFlag('date', value.text, `last day of the ${noun} (default: in 90 days)`),
    output: { ...outputFile, help: "add the entries to this waiver file, or to the chart's values file" },
  };
}

const outputFile = { short: 'o', argument: 'file', value: value.text.default('-') };

/** The controls that a command's arguments name. Undefined stands for all. */
export function readControlArguments(args: readonly string[]): string[] | undefined {
  const controls = args.length > 0 ? value.list.parse(args) : undefined;
  if (controls?.length === 0)
    throw new UsageError(
      'A control argument is empty. Name a control, or leave the argument out for all controls.',
    );
  return controls;
}
