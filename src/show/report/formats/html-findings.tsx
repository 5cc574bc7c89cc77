import type { ComponentChildren, VNode } from 'preact';
import { legend, type Mark } from '../../../core/model/status.js';
import type { GroupedControl } from '../../analysis/group-findings.js';
import { groupLines } from '../../contract/group-words.js';
import { offenderName, offenderTraits } from '../../contract/offender-words.js';
import type { OffenderJson } from '../../contract/schemas.js';
import { referenceOf, spreadOf } from '../../contract/words.js';
import { outlineGroup, type GroupOutline } from '../outline-group.js';

const room = { evidence: 600, offenders: 1000 };

export function Findings({ control }: { control: GroupedControl }): VNode {
  return (
    <article id={anchorOf(control)}>
      <h3>
        {control.control} {control.title}
      </h3>
      <p>
        <small>
          {control.benchmark} · {control.target} · {control.sectionTitle} · {spreadOf(control)}
        </small>
      </p>
      {groupLines(control).map((line) => (
        <p>{line}.</p>
      ))}
      {control.findings.map((group) => (
        <Group {...outlineGroup(group, room)} />
      ))}
      {control.remediation && (
        <p class="remedy">
          <b>Remedy.</b> {control.remediation.trim()}
        </p>
      )}
    </article>
  );
}

function Group({ mark, heading, nodes, notes, offenders, moreOffenders, evidence }: GroupOutline): VNode {
  return (
    <div class={`group ${mark}`}>
      <p>
        <span class="mark">{heading}</span> {nodes}
      </p>
      {notes.map((note) => (
        <p>
          <small>{note}</small>
        </p>
      ))}
      {offenders.length > 0 && (
        <table class="offenders">
          <thead>
            <tr>
              <th>Status</th>
              <th>Offender</th>
              <th>What to change</th>
            </tr>
          </thead>
          <tbody>{offenders.map(OffenderRow)}</tbody>
        </table>
      )}
      {moreOffenders && <p class="muted">{moreOffenders}</p>}
      {evidence.length > 0 && <Facts facts={evidence.map(([label, text]) => [label, <pre>{text}</pre>])} />}
    </div>
  );
}

function OffenderRow(offender: OffenderJson): VNode {
  return (
    <tr>
      <td>
        <span class={`mark ${offender.status}`}>{offender.status}</span>
      </td>
      <td>
        {offenderName(offender)} <small>({offenderTraits(offender)})</small>
      </td>
      <td>
        <pre>{offender.detail}</pre>
      </td>
    </tr>
  );
}

export function Facts({ facts }: { facts: (readonly [ComponentChildren, ComponentChildren])[] }): VNode {
  return (
    <dl>
      {facts.map(([term, value]) => (
        <>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

export function Badge({ mark }: { mark: Mark }): VNode {
  return <span class={`mark ${mark}`}>{legend[mark].label}</span>;
}

export function anchorOf(control: GroupedControl): string {
  return referenceOf(control).replace(/[^\w.-]+/g, '-');
}
