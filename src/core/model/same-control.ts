import { buildControlKey } from './control.js';
import { groupBy, memoize } from './maps.js';
import type { ControlRef } from './record.js';
import type { Outcome } from './result.js';

export type Counterpart<Item> = (control: ControlRef) => Item | undefined;

/**
 * Finds the item that is about a control. Ids move between benchmarks, so there it is the control of the
 * same target with the same rule or title. Where several have that, their section decides.
 */
export function findCounterpart<Item>(
  items: readonly Item[],
  getControl: (item: Item) => ControlRef,
): Counterpart<Item> {
  const indexBy = (
    buildKey: (control: ControlRef) => string | undefined,
  ): ((control: ControlRef) => Item[]) => {
    let index: Map<string | undefined, Item[]> | undefined;
    return (control) => {
      index ??= groupBy(items, (item) => buildKey(getControl(item)));
      return (buildKey(control) !== undefined && index.get(buildKey(control))) || [];
    };
  };
  const [byId, ...byMeaning] = [indexBy(buildIdKey), indexBy(buildRuleKey), indexBy(buildTitleKey)];
  return (control) => {
    const [same] = byId(control);
    if (same) return same;
    for (const lookUp of byMeaning) {
      const alike = lookUp(control).filter((item) => getControl(item).benchmark !== control.benchmark);
      const isPlain = new Set(alike.map((item) => getControl(item).benchmark)).size === alike.length;
      const found = isPlain
        ? alike[0]
        : alike.find((item) => getSection(getControl(item)) === getSection(control));
      if (found) return found;
    }
    return undefined;
  };
}

/** The same object for the same outcome, which nodes share. */
export const toControlRef = memoize(({ control, rule }: Pick<Outcome, 'control' | 'rule'>): ControlRef => {
  const { benchmark, target, id, title, manual } = control;
  return { benchmark, target, id, title, manual, ...(rule !== undefined && { rule }) };
});

export const indexOutcomes = memoize((outcomes: readonly Outcome[]) =>
  findCounterpart(outcomes, toControlRef),
);

const buildIdKey = memoize<ControlRef, string>(buildControlKey);
const buildRuleKey = ({ target, rule }: ControlRef): string | undefined => rule && `${target}\0${rule}`;

/** Whether a control is scored or automated changes between benchmarks, and its title says so. */
const buildTitleKey = memoize(({ target, title }: ControlRef) => {
  const words = title.toLowerCase().replace(/\((automated|manual|(not )?scored)\)/, '');
  return `${target}\0${words.replace(/\s+/g, ' ').trim()}`;
});

const getSection = ({ id }: ControlRef): string => id.slice(0, id.lastIndexOf('.') + 1);
