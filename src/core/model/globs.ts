// The one dialect of waivers, filters and --enforce: `*`, `?`, `[1-3]` and `{a,b}`, by default in any letter case.
// Glob libraries match paths, with expressions that backtrack: a pattern sent over HTTP could stall the daemon.
import { tryParse } from './errors.js';
import { memoize } from './maps.js';
import { cut, toOneLine } from './text.js';

/** A character, `*`, `?`, or a class of characters. */
type Token = string | RegExp;

const maxAlternatives = 256;
/** How a character that means something in a glob or a list is written when it means itself. */
const escaped = /\[[^\w^]\]/g;

/**
 * True for any name where there are no patterns to meet. A name matches itself, unless it has an escape.
 * `fold` gives the form in which names and patterns are compared.
 */
export function matchesAny(
  patterns: readonly string[] | undefined,
  name: string,
  fold = toLowerCase,
): boolean {
  if (!patterns) return true;
  const { exact, globs } = compileWith(fold)(patterns);
  const plain = fold(name);
  return exact.has(plain) || globs.some((glob) => fits(glob, plain));
}

export function findUnmatched(patterns: readonly string[], names: readonly string[]): string | undefined {
  return patterns
    .map((pattern) => [pattern])
    .find((one) => !names.some((name) => matchesAny(one, name)))?.[0];
}

/** What is wrong with a pattern that a person wrote down, with the cure. */
export function findGlobFault(pattern: string): string | undefined {
  const fault = (why: string): string => `"${cut(toOneLine(pattern), 60)}" ${why}`;
  const bare = pattern.replace(escaped, '?');
  if (/[“”‘’]/.test(bare)) return fault('has curly quotes. Use straight ones');
  if (!/^!|[*?[\]{}]/.test(bare)) return undefined;
  if (/[()|!+\\]|\.\./.test(bare)) return fault('is not a glob. Use only *, ?, [1-3] and {a,b}');
  if (!expandChoices(pattern)) return fault('is not a glob. Close each bracket, as in [1-3] and {a,b}');
  return undefined;
}

/** A pattern for this name and no other. The name may come from a file, and hold anything. */
export function escapeGlob(name: string): string {
  return name.replace(/[*?[\]{}()|!+\\,;\s“”‘’]|\.(?=\.)/g, '[$&]');
}

/** The items between commas. A comma within braces, or an escaped one, belongs to a glob. */
export function splitList(text: string): string[] {
  return (text.match(/(?:\[.\]|\{[^{}]*\}|[^,])+/gs) ?? []).map((item) => item.trim()).filter(Boolean);
}

const toLowerCase = (text: string): string => text.toLowerCase();

const compileWith = memoize((fold: typeof toLowerCase) =>
  memoize((patterns: readonly string[]) => ({
    exact: new Set(patterns.filter((pattern) => !pattern.match(escaped)).map(fold)),
    globs: patterns
      .filter((pattern) => /[*?[{]/.test(pattern))
      .flatMap((glob) => expandChoices(fold(glob)) ?? [])
      // A copy has no spare capacity, which counts in a file of thousands of waivers.
      .map((tokens) => tokens.slice()),
  })),
);

/** One glob for each choice of the braces. Undefined for a pattern that is no glob. */
function expandChoices(pattern: string): Token[][] | undefined {
  let choices: Token[][] = [[]];
  for (const part of pattern.match(/\[.\]|\[\^?\]?[^\]{}]*\]|\{[^{}]*\}|[^[\]{}]+|./gs) ?? []) {
    const endings = /^\{.*\}$/s.test(part) ? part.slice(1, -1).split(',') : [part];
    if (/^[[\]{}]$/.test(part) || choices.length * endings.length > maxAlternatives) return undefined;
    const tokens = tryParse(() => endings.map(tokenize));
    if (!tokens) return undefined;
    if (tokens.length === 1) for (const choice of choices) choice.push(...tokens.flat());
    else choices = choices.flatMap((start) => tokens.map((ending) => [...start, ...ending]));
  }
  return choices;
}

function tokenize(glob: string): Token[] {
  const texts = glob.match(/\[\^?\]?[^\]]*\]|./gs) ?? [];
  return texts.map((text) =>
    text.length > 1 ? new RegExp(`[${text.slice(1, -1).replace(/[\\[\]]/g, '\\$&')}]`) : text,
  );
}

/** Only the last star ever takes more, so the work is at most the two lengths multiplied. */
function fits(tokens: readonly Token[], name: string): boolean {
  let [next, afterStar, starEnd] = [0, -1, 0];
  for (let at = 0; at < name.length;) {
    const token = tokens[next];
    if (token === '*') [afterStar, starEnd] = [++next, at];
    else if (
      token === '?' ||
      token === name[at] ||
      (typeof token === 'object' && token.test(name.charAt(at)))
    ) {
      next++;
      at++;
    } else if (afterStar < 0) return false;
    else [next, at] = [afterStar, ++starEnd];
  }
  return tokens.slice(next).every((token) => token === '*');
}
