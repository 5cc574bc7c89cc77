import { controlKey } from '../../core/model/control.js';
import { offenderKey, type ObjectChecks, type Offender } from '../../core/model/offender.js';
import type { ControlRef } from '../../core/model/record.js';
import { counterpartAmong, refOf } from '../../core/model/same-control.js';
import { isFailing } from '../../core/model/status.js';
import type { Finding } from '../../decide/view/finding.js';
import type { NodeView } from '../../decide/view/node-view.js';

/** What an episode is about. */
export interface Matter {
  readonly control: ControlRef;
  readonly offender?: Offender | undefined;
}

export interface Failure extends Matter {
  readonly status: string;
  readonly since: number | undefined;
  readonly waiver: string | undefined;
}

export function keyOf({ control, offender }: Matter): string {
  return `${controlKey(control)}\0${offender ? offenderKey(offender) : ''}`;
}

/** Each offender is a failure of its own. Those that were only counted make one of the whole control. */
export function failuresOf({ findings }: NodeView): Failure[] {
  return findings.flatMap((finding): Failure[] => {
    const { offenders, failingSince, waiver } = finding;
    const status = unwaivedStatus(finding);
    if (!isFailing(status, finding.control)) return [];
    const control = refOf(finding);
    const named = (offenders?.present ?? [])
      .filter(({ expected }) => !expected)
      .map((offender) => ({
        control,
        offender,
        status,
        since: offender.firstSeen,
        waiver: offender.waiver?.id,
      }));
    const isAllNamed = named.length > 0 && !offenders?.omitted.some(({ expected }) => !expected);
    return isAllNamed ? named : [...named, { control, status, since: failingSince, waiver: waiver?.id }];
  });
}

/**
 * How a matter that no node of a group fails has ended, if it has. It takes a fresh result to tell,
 * so a pool that has shrunk to nothing is not mended.
 */
export function endOf(
  { control, offender }: Matter,
  views: readonly NodeView[],
  objects: ObjectChecks | undefined,
): 'mended' | 'unmeasured' | undefined {
  const witnesses = views.filter(
    ({ state, findings }) =>
      state === 'fresh' && findings.some((one) => one.control.target === control.target),
  );
  const findings = witnesses.flatMap((view) => counterpartAmong(view.findings, refOf)(control) ?? []);
  if (witnesses.length === 0) return undefined;
  if (offender) {
    if (!findings.some(({ decidedBy }) => decidedBy === 'objects')) return 'unmeasured';
    return objects && mayRemain(offender, objects) ? undefined : 'mended';
  }
  if (findings.some(({ status }) => status === 'PASS')) return 'mended';
  return findings.some((one) => isFailing(unwaivedStatus(one), one.control)) ? undefined : 'unmeasured';
}

/** It may be among those that were only counted, or be a workload that has no pods just now. */
function mayRemain(offender: Offender, { omitted, gone }: ObjectChecks): boolean {
  const key = offenderKey(offender);
  return (
    omitted.some(({ rule, namespace }) => rule === offender.rule && namespace === offender.namespace) ||
    gone.some((one) => one.idleSince !== undefined && offenderKey(one) === key)
  );
}

function unwaivedStatus({ status, reported, review }: Finding): string {
  if (status !== 'WAIVED') return status;
  return review?.verdict === 'fail' ? 'FAIL' : (reported ?? status);
}
