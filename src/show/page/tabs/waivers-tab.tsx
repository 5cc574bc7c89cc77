import type { VNode } from 'preact';
import type { Page } from '../../api/schemas.js';
import type { WaiverJson } from '../../contract/schemas.js';
import { waiverStanding } from '../../contract/words.js';
import { List } from '../parts/list.js';
import { queryOf, useNavigation } from '../route.js';
import { useApi } from '../use-api.js';

export function WaiversTab(): VNode {
  const answer = useApi<Page<WaiverJson>>(`waivers${queryOf({ offset: useNavigation().route.offset })}`);
  return (
    <List
      answer={answer}
      what="waivers"
      head={['Waiver', 'Covers', 'Standing', 'Last day', 'Owner', 'Reason']}
      row={(waiver) => (
        <tr key={waiver.id}>
          <th scope="row">{waiver.id}</th>
          <td class="wide">{waiver.covers}</td>
          <td>
            <span class={`badge ${waiver.matches > 0 ? 'WAIVED' : 'WARN'}`}>{waiverStanding(waiver)}</span>
          </td>
          <td class="tight" data-label="Last day">
            {waiver.expires}
          </td>
          <td data-label="Owner">{waiver.owner}</td>
          <td class="wide">{waiver.reason}</td>
        </tr>
      )}
      empty="No waivers. Open a failing control for one to copy into the waiver file."
    />
  );
}
