// The filters in the URL, as the API takes them.
import { escapeGlob, splitList } from '../../core/model/globs.js';
import { marks, type Mark } from '../../core/model/status.js';
import type { Route } from './route.js';

export function nodeFilter({ nodes, group }: Route): { node: string; group: string | undefined } {
  return { node: containing(nodes), group: group && escapeGlob(group) };
}

/**
 * A list typed in a search box, as patterns: a glob as it is, and else any name that holds the word.
 * The words make one pattern, since a report is refused if one of its patterns matches nothing.
 */
export function containing(text = ''): string {
  const items = splitList(text.replace(/[\s;]+/g, ','));
  const isGlob = (item: string): boolean => /[*?[{]/.test(item);
  const words = items.filter((item) => !isGlob(item));
  const holding = words.length > 1 ? [`*{${words.join(',')}}*`] : words.map((word) => `*${word}*`);
  return [...holding, ...items.filter(isGlob)].join(',');
}

export function chosenMarks({ status = '' }: Route): Mark[] {
  return marks.filter((mark) => splitList(status.toUpperCase()).includes(mark));
}
