import type { VNode } from 'preact';
import { escapeGlob } from '../../../core/model/globs.js';
import { formatObject, formatPlace } from '../../../core/model/offender.js';
import { pluralize, toPrintable } from '../../../core/model/text.js';
import type { OffenderPage } from '../../api/schemas.js';
import { formatWaiver } from '../../contract/finding-words.js';
import { toReference } from '../../contract/words.js';
import { ControlLink } from './link.js';
import { DraftBox } from './snippets.js';
import { Ago, Tag } from './status.js';

type ListedOffender = OffenderPage['items'][number];

export type OffenderOrder = 'control' | 'namespace';

/** `under` is what its heading has said already. */
export function OffenderRows({ items, under }: { items: ListedOffender[]; under: OffenderOrder }): VNode {
  const toKey = (one: ListedOffender): string =>
    [toReference(one), one.namespace, formatObject(one), one.subject].join(' ');
  return (
    <ul>
      {items.map((offender) => (
        <Offender key={toKey(offender)} offender={offender} under={under} />
      ))}
    </ul>
  );
}

function Offender({ offender, under }: { offender: ListedOffender; under: OffenderOrder }): VNode {
  const { status, severity, namespace, subject, detail, pods, firstSeen, isNew, isWorse, waiver } = offender;
  const isOpen = status === 'FAIL' || status === 'WARN';
  const tone = isOpen ? severity : status;
  const about = { namespace: escapeGlob(namespace), object: formatObject(offender), subject };
  return (
    <li class="offender row">
      <Tag tone={tone} text={tone.toLowerCase()} title={`${status}, of ${severity} severity`} />
      <div>
        <p>
          <b>{formatObject(offender)}</b>
          {under === 'control' && formatPlace(offender)}
          {subject && ` for ${subject}`}{' '}
          {(isNew ?? isWorse) && <Tag tone="odd" text={isNew ? 'new' : 'worse'} />}{' '}
          <small>
            {pods > 0 && `${pluralize(pods, 'pod')} · `}first seen <Ago time={firstSeen} />
          </small>
        </p>
        {under === 'namespace' && (
          <p>
            <ControlLink {...offender} />
            <small class="note">{offender.fix}</small>
          </p>
        )}
        <p>
          <code>{toPrintable(detail)}</code>
        </p>
        {waiver && <p class="muted">It is {formatWaiver(waiver)}</p>}
        {isOpen && <DraftBox control={offender} about={about} />}
      </div>
    </li>
  );
}

/** What a list of offenders alone would hide. */
export function OffenderCaveats({ state, omitted }: OffenderPage): VNode {
  const unnamed = omitted.reduce((sum, { count }) => sum + count, 0);
  return (
    <>
      {state === 'stale' && (
        <p class="banner WARN">
          <b>This list is stale.</b> There may be offenders that it does not show.
        </p>
      )}
      {unnamed > 0 && (
        <p class="banner WARN">
          <b>And {pluralize(unnamed, 'more offender')}</b>, past the limit of what is kept by name.
        </p>
      )}
    </>
  );
}
