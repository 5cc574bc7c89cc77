import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { escapeGlob, splitList } from '../../core/model/globs.js';
import { marks, type Mark } from '../../core/model/status.js';

/** All that the page shows is decided by these, which live in the URL. */
export type RouteKey = FilterKey | TabKey | 'tab' | 'control' | 'node';
type TabKey = 'worst' | 'state' | 'kubelet' | 'show' | 'by' | 'cohort' | 'kind' | 'since' | 'offset';
export type Route = Partial<Record<RouteKey, string>>;

export interface Navigation {
  readonly route: Route;
  /** Adds a step to the browser's history. */
  readonly go: (route: Route) => void;
  /** Changes a filter, and returns to the first page. All that is typed in one box is one step of the history. */
  readonly refine: (changes: Route, typedIn?: RouteKey) => void;
}

export const NavigationContext = createContext<Navigation>({ route: {}, go() {}, refine() {} });

export function useNavigation(): Navigation {
  return useContext(NavigationContext);
}

export function useLocation(): Navigation {
  const read = (): Route =>
    Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));
  const [route, setRoute] = useState(read);
  useEffect(() => addEventListener('popstate', () => setRoute(read())), []);
  const move = (to: Route, typedIn?: RouteKey): void => {
    history[typedIn && history.state === typedIn ? 'replaceState' : 'pushState'](typedIn, '', toHref(to));
    setRoute(read());
  };
  return {
    route,
    go: (to) => move(to),
    refine: (changes, typedIn) => move({ ...read(), offset: '', ...changes }, typedIn),
  };
}

export function toHref(route: Route): string {
  return toQuery(route) || './';
}

export function toQuery(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  const query = new URLSearchParams(given).toString().replace(/%2F/g, '/').replace(/%2C/g, ',');
  return query && `?${query}`;
}

/** The URL's filters on nodes, as the API takes them. */
export function toNodeFilter({ nodes, group }: Route): { node: string; group: string | undefined } {
  return { node: toPatterns(nodes), group: group && escapeGlob(group) };
}

/** The URL's filters on nodes and on offenders. */
export function toScope(route: Route): Record<'node' | 'group' | 'namespace', string | undefined> {
  return { ...toNodeFilter(route), namespace: toPatterns(route.namespace) };
}

/** A typed list, as the API takes it. A name means itself, and a glob what it matches. */
export function toPatterns(text = ''): string {
  return splitList(text.replace(/[\s;]+/g, ',')).join(',');
}

/** The filters that every link keeps, with the words that name them. */
export const filterLabels = {
  q: 'search',
  status: 'status',
  target: 'target',
  group: 'group',
  nodes: 'nodes',
  namespace: 'namespace',
  severity: 'severity',
} as const;
export type FilterKey = keyof typeof filterLabels;

export function listFilters(route: Route): FilterKey[] {
  return (Object.keys(filterLabels) as FilterKey[]).filter((key) => route[key]);
}

export function listChosenMarks({ status = '' }: Route): Mark[] {
  return marks.filter((mark) => splitList(status.toUpperCase()).includes(mark));
}
