import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';

/** All that the page shows is decided by these, which live in the URL. */
export type RouteKey =
  | 'tab'
  | 'q'
  | 'status'
  | 'target'
  | 'nodes'
  | 'state'
  | 'cohort'
  | 'kind'
  | 'since'
  | 'offset'
  | 'control'
  | 'node';
export type Route = Partial<Record<RouteKey, string>>;

export interface Navigation {
  readonly route: Route;
  /** Adds a step to the browser's history. */
  readonly go: (route: Route) => void;
  /** Changes a filter in place, and returns to the first page. */
  readonly refine: (changes: Route) => void;
}

export const NavigationContext = createContext<Navigation>({ route: {}, go() {}, refine() {} });

export function useNavigation(): Navigation {
  return useContext(NavigationContext);
}

export function useLocation(): Navigation {
  const read = (): Route =>
    Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value));
  const [route, setRoute] = useState(read);
  useEffect(() => {
    const follow = (): void => setRoute(read());
    addEventListener('popstate', follow);
    return () => removeEventListener('popstate', follow);
  }, []);
  const move = (how: 'pushState' | 'replaceState', to: Route): void => {
    history[how](null, '', hrefOf(to));
    setRoute(read());
  };
  return {
    route,
    go: (to) => move('pushState', to),
    refine: (changes) => move('replaceState', { ...read(), offset: '', ...changes }),
  };
}

export function hrefOf(route: Route): string {
  return queryOf(route) || './';
}

export function queryOf(values: Record<string, string | number | undefined>): string {
  const given = Object.entries(values).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  const query = new URLSearchParams(given).toString().replace(/%2F/g, '/').replace(/%2C/g, ',');
  return query && `?${query}`;
}

/** What was typed in a search box, as the API's pattern for "holds this". */
export function containing(text = ''): string {
  return text.trim() && `*${text.trim().replaceAll(',', '*')}*`;
}
