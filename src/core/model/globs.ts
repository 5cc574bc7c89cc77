// The one dialect of waivers, filters and --enforce: `*`, `?`, `[1-3]` and `{a,b}`, in any letter case.
// Glob libraries match paths, with expressions that backtrack: a pattern sent over HTTP could stall the daemon.
import { memoize } from './memoize.js';
import { cut, oneLine } from './text.js';

const wellFormed = /^(?:[^[\]{}]|\[\^?\]?[^\]{}]*\]|\{[^{}]*\})*$/;
const mostAlternatives = 256;

/** True for any name where there are no patterns to meet. A name always matches itself. */
export function matchesAny(patterns: readonly string[] | undefined, name: string): boolean {
  if (!patterns) return true;
  const { exact, globs } = compiled(patterns);
  return exact.has(name.toLowerCase()) || globs.some((glob) => glob.test(name));
}

export function firstUnmatched(patterns: readonly string[], names: readonly string[]): string | undefined {
  return patterns
    .map((pattern) => [pattern])
    .find((one) => !names.some((name) => matchesAny(one, name)))?.[0];
}

/** What is wrong with a pattern that a person wrote down, with the cure. */
export function globFault(pattern: string): string | undefined {
  const fault = (why: string): string => `"${cut(oneLine(pattern), 60)}" ${why}`;
  if (/[“”‘’]/.test(pattern)) return fault('has curly quotes. Use straight ones');
  if (!/^!|[*?[\]{}]/.test(pattern)) return undefined;
  if (/[()|!+\\]|\.\./.test(pattern)) return fault('is not a glob. Use only *, ?, [1-3] and {a,b}');
  if (!expressionsOf(pattern)) return fault('is not a glob. Close each bracket, as in [1-3] and {a,b}');
  return undefined;
}

/** A pattern for this name, which may come from a file and hold anything. `?` stands for what no glob may hold. */
export function escapeGlob(name: string): string {
  const plain = name.replace(/[{}()|!+\\,;\s“”‘’]|\.(?=\.)/g, '\0');
  return plain.replace(/[*?[\]]/g, '[$&]').replaceAll('\0', '?');
}

/** The items between commas. Those within braces belong to a glob. */
export function splitList(text: string): string[] {
  return (text.match(/(?:\{[^{}]*\}|[^,])+/g) ?? []).map((item) => item.trim()).filter(Boolean);
}

const compiled = memoize((patterns: readonly string[]) => ({
  exact: new Set(patterns.map((pattern) => pattern.toLowerCase())),
  globs: patterns.filter((pattern) => /[*?[{]/.test(pattern)).flatMap((glob) => expressionsOf(glob) ?? []),
}));

/** One for each choice of the braces. Undefined for a pattern that is no glob. */
function expressionsOf(pattern: string): RegExp[] | undefined {
  if (!wellFormed.test(pattern)) return undefined;
  let choices = [''];
  for (const [index, part] of pattern.split(/\{([^{}]*)\}/).entries()) {
    const endings = index % 2 === 0 ? [part] : part.split(',');
    if (choices.length * endings.length > mostAlternatives) return undefined;
    choices = choices.flatMap((start) => endings.map((ending) => start + ending));
  }
  try {
    return choices.map(expressionOf);
  } catch {
    return undefined;
  }
}

/** What lies between stars has a fixed length, so its first place is the best, and a lookahead never gives it back. */
function expressionOf(glob: string): RegExp {
  const tokens = glob.match(/\[\^?\]?[^\]]*\]|./gs) ?? [];
  const [head, ...rest] = tokens.map(sourceOf).join('').split('\0');
  const tail = rest.pop();
  const middle = rest.map((part, index) => `(?=(.*?${part}))(?:\\${index + 1})`).join('');
  return new RegExp(`^${head}${middle}${tail === undefined ? '' : `.*${tail}`}$`, 'is');
}

function sourceOf(token: string): string {
  if (token.length > 1) return `[${token.slice(1, -1).replace(/[\\[\]]/g, '\\$&')}]`;
  return token === '*' ? '\0' : token === '?' ? '.' : token.replace(/[^\w\s]/, '\\$&');
}
