import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { OffenderPage } from '../../api/schemas.js';
import { escapeGlob } from '../../../core/model/globs.js';
import { offenderStatuses } from '../../../decide/view/offenders.js';
import { offenderTotals } from '../../contract/offender-words.js';
import type { ControlJson } from '../../contract/schemas.js';
import { Loaded } from '../parts/loaded.js';
import { keyOf, Offender, OffenderCaveats } from '../parts/offender.js';
import { Pager } from '../parts/pager.js';
import { queryOf } from '../route.js';
import { useApi } from '../use-api.js';

export function ControlOffenders({ benchmark, target, control }: ControlJson): VNode {
  const [offset, setOffset] = useState(0);
  const status = offenderStatuses.join(',');
  const query = queryOf({ benchmark, target, control: escapeGlob(control), status, offset, limit: 20 });
  return (
    <Loaded answer={useApi<OffenderPage>(`offenders${query}`)}>
      {(page) => (
        <>
          <h3>{offenderTotals(page.counts)}</h3>
          <OffenderCaveats {...page} />
          <ul>
            {page.items.map((offender) => (
              <Offender key={keyOf(offender)} offender={offender} under="control" />
            ))}
          </ul>
          <Pager page={page} what="offenders" onMove={setOffset} />
        </>
      )}
    </Loaded>
  );
}
