import type { VNode } from 'preact';
import { useId } from 'preact/hooks';
import type { Names } from '../../api/schemas.js';
import {
  filterLabels,
  listFilters,
  toPatterns,
  toQuery,
  useNavigation,
  type FilterKey,
  type RouteKey,
} from '../route.js';
import { useApi, useOverview } from '../use-api.js';
import { Link, type Parent } from './link.js';

interface FieldProps {
  name: RouteKey;
  label: string;
  /** The `/` key goes to this field. */
  first?: boolean;
}

/** A tab's fields, and below them all filters that are set. `uses` are those that narrow this tab. */
export function Toolbar({ uses, children }: Parent<{ uses: FilterKey[] }>): VNode {
  const { route, refine } = useNavigation();
  const filters = listFilters(route);
  const applied = filters.filter((key) => uses.includes(key));
  const isDeadEnd = applied.includes('namespace') && (applied.includes('nodes') || applied.includes('group'));
  return (
    <>
      {children && <div class="toolbar">{children}</div>}
      {filters.length > 0 && (
        <div class="toolbar filters" role="group" aria-label="Filters">
          {filters.map((key) => (
            <button key={key} onClick={() => refine({ [key]: '' })}>
              {filterLabels[key]} <b>{route[key]}</b> {!uses.includes(key) && <small>(on other tabs)</small>}{' '}
              ✕
            </button>
          ))}
          <Link to={{ tab: route.tab }} clears>
            Clear the filters
          </Link>
          <small>The cards above count the whole cluster.</small>
        </div>
      )}
      {isDeadEnd && (
        <p class="banner WARN">
          A namespace leaves only offenders, which belong to no node. Remove one of the two filters.
        </p>
      )}
    </>
  );
}

/** A search box that lives in the URL. */
export function Search({ name, label, first, list }: FieldProps & { list?: string }): VNode {
  const { route, refine } = useNavigation();
  return (
    <input
      type="search"
      list={list}
      autocomplete="off"
      maxLength={name === 'q' ? 200 : 2000}
      aria-label={label}
      aria-keyshortcuts={first ? '/' : undefined}
      placeholder={label}
      value={route[name] ?? ''}
      onInput={(event) => refine({ [name]: event.currentTarget.value }, name)}
    />
  );
}

/** Groups come before nodes, as it is a group that gets fixed. */
export function NodeFields({ first }: { first?: boolean }): VNode {
  const groups = useOverview().groups.map(({ name }) => name);
  const { group } = useNavigation().route;
  return (
    <>
      {(groups.length > 0 || group) && <Choice name="group" label="Group" all="All groups" of={groups} />}
      <NameField name="nodes" of="node" label="Node names" first={first} />
    </>
  );
}

export function NamespaceField({ first }: { first?: boolean }): VNode | null {
  const { offenderCounts } = useOverview();
  if (!useNavigation().route.namespace && !offenderCounts) return null;
  return <NameField name="namespace" of="namespace" label="Namespaces" first={first} />;
}

/** Offers the known names for the last item of a list. An unknown namespace is refused by the API itself. */
function NameField({ of, ...field }: FieldProps & { of: 'node' | 'namespace' }): VNode {
  const id = useId();
  const typed = useNavigation().route[field.name] ?? '';
  const [last = ''] = /[^\s,;]*$/.exec(typed) ?? [];
  const { data } = useApi<Names>(`names${toQuery({ of, like: last, given: toPatterns(typed) })}`, 60_000);
  return (
    <>
      <Search {...field} list={id} />
      <datalist id={id}>
        {data?.names.map((name) => (
          <option value={typed.slice(0, typed.length - last.length) + name} />
        ))}
      </datalist>
      {of === 'node' && data?.unmatched && (
        <p class="banner WARN" role="status">
          No node matches “{data.unmatched}”. Give a whole name, or a glob such as{' '}
          <code>{data.unmatched.replace(/\*?$/, '*')}</code>.
        </p>
      )}
    </>
  );
}

interface ChoiceProps extends FieldProps {
  /** The label of the choice that holds while the URL says nothing. */
  all?: string;
  /** Values, or each value's label. */
  of: readonly string[] | Record<string, string>;
}

export function Choice({ name, label, all, of }: ChoiceProps): VNode {
  const { route, refine } = useNavigation();
  const value = route[name] ?? '';
  const choices = new Map<string, string>(all ? [['', all]] : []);
  for (const [key, text] of Object.entries(of)) choices.set(Array.isArray(of) ? text : key, text);
  if (!choices.has(value)) choices.set(value, value);
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => refine({ [name]: event.currentTarget.value })}
    >
      {[...choices].map(([choice, text]) => (
        <option value={choice}>{text}</option>
      ))}
    </select>
  );
}
