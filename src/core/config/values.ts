import bytes from 'bytes';
import parseDuration from 'parse-duration';
import { z } from 'zod';
import { tryParse, UsageError } from '../model/errors.js';
import { splitList } from '../model/globs.js';
import { parseSelector } from '../model/selector.js';

// The kinds of value that options take. Flags and variables are text, YAML may be typed: each kind reads both.

const scalar = z.union([z.string(), z.number(), z.boolean()], { error: 'expected one value' });

export const text = scalar.transform((value) => String(value).trim());

function parsed<T>(parse: (value: string) => T | undefined, expected: string): z.ZodType<T, unknown> {
  return text.transform((value, context) => {
    const result = parse(value);
    if (result === undefined) context.addIssue(`expected ${expected}`);
    return result as T;
  });
}

/** In milliseconds. A bare number is seconds. */
export const duration = parsed(
  (value) => parseLength(value) || undefined,
  'a duration above zero, such as 90, 90s, 15m, 1h30m or 7d',
);

function parseLength(value: string): number | undefined {
  if (!/^(\d+(\.\d+)?|(\d+(\.\d+)?\s*(ms|s|m|h|d|w)\s*)+)$/i.test(value)) return undefined;
  return Math.round(parseDuration(/\d$/.test(value) ? `${value}s` : value.toLowerCase()) ?? 0);
}

const isoTime = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

export const momentForms =
  'a duration such as 36h or 7d, a date such as 2027-01-31, or a time such as 2027-01-31T08:00:00Z';

/** So long before `now`, or a date or time, which is in UTC unless it says otherwise. */
export function parseMoment(value: string, now: number): number | undefined {
  const time = value
    .replace(/^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T ](\d\d):?(\d\d):?(\d\d)?)?(?!\d)/, expandBasicTime)
    // Our own reports write "2027-01-31 08:00 UTC".
    .replace(' ', 'T')
    .replace(/(T[\d:.]+)(?: UTC)?$/, '$1Z')
    .replace(/T\d\d:\d\d(?!:)/, '$&:00');
  if (isoTime.safeParse(time).success) return Date.parse(time);
  const length = hasOtherReading(value) ? undefined : parseLength(value);
  return length === undefined ? undefined : Math.max(0, now - length);
}

/** ISO 8601 may leave out the hyphens and colons. */
function expandBasicTime(_: string, ...[year, month, day, hour, minute, second]: string[]): string {
  return `${year}-${month}-${day}${hour ? `T${hour}:${minute}:${second ?? '00'}` : ''}`;
}

/** `3M` may mean months, and a bare number a year, a mistyped date or a Unix time. Whole hours in seconds do not. */
function hasOtherReading(value: string): boolean {
  const isWholeHours = value.length < 9 && Number(value) % 3600 === 0;
  return /M(?![sS])/.test(value) || (/^(?:(?:19|20)\d\d|\d{6,}|\d+\.\d+)$/.test(value) && !isWholeHours);
}

export const moment = parsed((value) => parseMoment(value, Date.now()), momentForms);

/** For a clock that is known only later. */
export const momentBy = parsed(
  (value) =>
    parseMoment(value, 0) === undefined ? undefined : (now: number) => parseMoment(value, now) ?? 0,
  momentForms,
);

/** In bytes. */
export const size = parsed((value) => {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?)\s*(?:([kmg])i?)?b?$/i.exec(value) ?? [];
  return (amount && bytes.parse(`${amount}${unit}b`)) || undefined;
}, 'a size above zero, such as 64MiB');

export const count = parsed(
  (value) => (/^\d+$/.test(value) && Number(value)) || undefined,
  'a whole number above zero',
);

export const rate = parsed(
  (value) => (/^\d*\.?\d+$/.test(value) && Number(value)) || undefined,
  'a number above zero',
);

export const toggle = parsed((value) => {
  if (/^(true|on|yes|1)$/i.test(value)) return true;
  return /^(false|off|no|0)$/i.test(value) ? false : undefined;
}, 'true or false');

export function choice<const T extends readonly [string, ...string[]]>(
  ...choices: T
): z.ZodType<T[number], unknown> {
  const canonical = (value: string): string =>
    // YAML 1.1 tools, Helm among them, turn a bare `off` into false, and `on` into true.
    choices.find(
      (one) => one.toLowerCase() === ({ false: 'off', true: 'on' }[value] ?? value.toLowerCase()),
    ) ?? value;
  return text.transform(canonical).pipe(z.enum(choices));
}

/** Repeatable. One entry may also hold several, between commas. */
export const list = z
  .union([z.array(text), text.transform((value) => [value])], {
    error: 'expected a value or a list of values',
  })
  .transform((values) => values.flatMap(splitList));

/** Repeatable. A path may hold commas, so only the one text of a variable is split on them. */
export const paths = z.union([z.array(text), list], { error: 'expected a path or a list of paths' });

export function objectName(maxLength: number): z.ZodType<string, unknown> {
  const pattern = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;
  return parsed(
    (value) => (value.length <= maxLength && pattern.test(value) ? value : undefined),
    `a Kubernetes name: at most ${maxLength} lower-case letters, digits and hyphens`,
  );
}

export const checkSelector = toTransform((value: string) => (parseSelector(value), value));
export const selector = text.transform(checkSelector);

export interface Address {
  /** Undefined for every interface. */
  readonly host: string | undefined;
  readonly port: number;
}

function parseAddress(value: string): Address | undefined {
  const [, ipv6, host, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(value) ?? [];
  return port && Number(port) < 65_536
    ? { host: ipv6 ?? (host || undefined), port: Number(port) }
    : undefined;
}

export const address = parsed(parseAddress, 'an address such as :9980 or 127.0.0.1:9980');

export const addressOrOff = parsed(
  (value) => (/^(off|false)$/i.test(value) ? ('off' as const) : parseAddress(value)),
  'an address such as 127.0.0.1:9981, or off',
);

export const timezone = parsed(
  (value) => tryParse(() => new Intl.DateTimeFormat('en', { timeZone: value }).resolvedOptions().timeZone),
  'a time zone such as UTC or Europe/Berlin',
);

/** Makes a zod transform of a function that throws UsageError. */
export function toTransform<In, Out>(read: (value: In) => Out): (value: In, context: z.RefinementCtx) => Out {
  return (value, context) => {
    try {
      return read(value);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  };
}
