import type { VNode } from 'preact';
import { chosenMarks, nodeFilter } from './filters.js';
import { queryOf, useNavigation } from './route.js';

const formats = [
  ['html', 'HTML', 'to read or print'],
  ['csv', 'CSV', 'for a spreadsheet'],
  ['markdown', 'Markdown', 'for a ticket or a wiki'],
  ['json', 'JSON', 'for scripts'],
  ['sarif', 'SARIF', 'for code scanning'],
  ['junit', 'JUnit', 'for CI'],
  ['kube-bench', 'kube-bench', 'its own JSON'],
];

/** A report holds what the filters leave, and the menu says what that is. */
export function Downloads({ disabled }: { disabled: boolean }): VNode {
  const { route } = useNavigation();
  const { q, target, nodes, group } = route;
  const mark = chosenMarks(route).join(',');
  const narrowed = [
    mark,
    q && `“${q}”`,
    target && `target ${target}`,
    group && `group ${group}`,
    nodes && `nodes “${nodes}”`,
  ]
    .filter(Boolean)
    .join(' · ');
  return (
    <>
      <button popovertarget="downloads" disabled={disabled}>
        Download
      </button>
      <div id="downloads" popover="auto" onClick={(event) => event.currentTarget.hidePopover()}>
        <p class="muted">{narrowed ? `Only: ${narrowed}` : 'Every control on every node'}</p>
        {formats.map(([format, name, use]) => (
          <a href={`api/v1/report${queryOf({ format, ...nodeFilter(route), target, q, mark })}`} download>
            <b>{name}</b> <small>{use}</small>
          </a>
        ))}
      </div>
    </>
  );
}
