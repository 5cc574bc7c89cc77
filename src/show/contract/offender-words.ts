// Phrases about offenders. Nothing here may need Node.
import { formatObject, formatPlace, type OffenderId } from '../../core/model/offender.js';
import { formatNumber, pluralize } from '../../core/model/text.js';
import type { OffenderCounts, OffenderJson } from './schemas.js';

/** `DaemonSet/agent in shop`, or `ClusterRoleBinding/ops for Group:devs`. */
export function nameOffender(offender: OffenderId): string {
  const { subject } = offender;
  return `${formatObject(offender)}${formatPlace(offender)}${subject && ` for ${subject}`}`;
}

/** `DaemonSet/agent in shop: container "agent": privileged: true`. */
export function formatOffense(offender: OffenderJson): string {
  return `${nameOffender(offender)}: ${offender.detail}`;
}

type Offense = Pick<OffenderJson, 'subject' | 'detail' | 'waiver'>;

/** What to change, where the object is named already. */
export function formatChange({ subject, detail, waiver }: Offense): string {
  return `${subject && `${subject}: `}${detail}${waiver ? ` (waived by ${waiver.id})` : ''}`;
}

/** `high, 3 pods, new` or `high, waived by cni`. */
export function formatTraits({ severity, pods, isNew, isWorse, waiver }: OffenderJson): string {
  return [
    severity,
    pods > 1 && pluralize(pods, 'pod'),
    isNew && 'new',
    isWorse && 'worse',
    waiver && `waived by ${waiver.id}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** `FAIL DaemonSet/agent in shop: hostPID: true (high, 3 pods)`. */
export function formatOffender(offender: OffenderJson): string {
  return `${offender.status} ${formatOffense(offender)} (${formatTraits(offender)})`;
}

/** `2 open offenders, 1 waived, 4 expected`. */
export function formatOffenderCounts({ FAIL, WARN, WAIVED, EXPECTED }: OffenderCounts): string {
  const noun = WAIVED > 0 ? 'open offender' : 'offender';
  return [
    FAIL + WARN > 0 ? pluralize(FAIL + WARN, noun) : `No ${noun}`,
    WAIVED > 0 && `${formatNumber(WAIVED)} waived`,
    EXPECTED > 0 && `${formatNumber(EXPECTED)} expected`,
  ]
    .filter(Boolean)
    .join(', ');
}
