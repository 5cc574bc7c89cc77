import picomatch from 'picomatch';
import { UsageError } from '../../core/model/errors.js';
import { cut, oneLine } from '../../core/model/text.js';

/** Each further star multiplies the time that a failing match takes. */
const maxStars = 3;

/** Matches names against exact names and globs (`*`, `?`, `[1-3]`, `{a,b}`), in any letter case. */
export function matchingAny(patterns: readonly string[]): (name: string) => boolean {
  const isGlob = (pattern: string): boolean => /^!|[*?[\]{}“”‘’]/.test(pattern);
  const exact = new Set(patterns.filter((pattern) => !isGlob(pattern)).map((name) => name.toLowerCase()));
  const globs = patterns.filter(isGlob).map(compile);
  return (name) => exact.has(name.toLowerCase()) || globs.some((glob) => glob.test(name));
}

function compile(pattern: string): RegExp {
  const refuse = (why: string): UsageError => new UsageError(`"${cut(oneLine(pattern), 60)}" ${why}`);
  if (/[“”‘’]/.test(pattern)) throw refuse('has curly quotes. Use straight ones');
  if (pattern.split('*').length - 1 > maxStars) throw refuse(`has over ${maxStars} stars. Use fewer`);
  if (/[()|!+\\]|\.\./.test(pattern) || pattern.length > 253) {
    throw refuse('is not a glob. Use only *, ?, [1-3] and {a,b}');
  }
  try {
    return picomatch.makeRe(pattern, { nocase: true, dot: true, strictBrackets: true, debug: true });
  } catch {
    throw refuse('is not a glob. Close each bracket, as in [1-3] and {a,b}');
  }
}
