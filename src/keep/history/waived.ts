import type { ObjectChecks } from '../../core/model/offender.js';
import type { Change, ControlRef } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { counterpartIn, refOf } from '../../core/model/same-control.js';
import { isFailing } from '../../core/model/status.js';
import type { Waiver } from '../../core/model/waiver.js';
import { coversOffender, namesOffenders } from '../../decide/waivers/covers.js';

/** The waivers in force on one node. */
export type WaiversOf = (control: ControlRef) => readonly Waiver[];

export const noWaivers: WaiversOf = () => [];

export interface Setting {
  readonly waiversOf: WaiversOf;
  readonly before: readonly ControlRef[];
  readonly after: readonly Outcome[];
  readonly objects?: ObjectChecks | undefined;
}

/** Notes the waivers of the time on a change, so that no later edit of them rewrites the past. */
export function withWaivers(change: Change, setting: Setting): Change {
  if (change.kind === 'benchmark') {
    const lapsed = lapsedWaivers(setting);
    return lapsed.length > 0 ? { ...change, lapsed } : change;
  }
  const { control, to } = change;
  const waiver =
    change.kind === 'offender'
      ? setting.waiversOf(control).find((one) => coversOffender(one, change.offender))
      : isWaivable(to, control) &&
        waiverOf(control, to === 'ERROR' ? { ...setting, objects: undefined } : setting);
  return waiver ? { ...change, waiver: waiver.id } : change;
}

/** One that covers the whole control, or else one of those that cover all its offenders between them. */
export function waiverOf(
  control: ControlRef,
  { waiversOf, objects }: Pick<Setting, 'waiversOf' | 'objects'>,
): Waiver | undefined {
  const waivers = waiversOf(control);
  const whole = waivers.find((waiver) => !namesOffenders(waiver));
  const counts = ({ rule, expected }: { rule: string; expected?: true }): boolean =>
    rule === control.rule && !expected;
  if (whole ?? (waivers.length === 0 || objects?.omitted.some(counts))) return whole;
  const each = (objects?.offenders ?? [])
    .filter(counts)
    .map((offender) => waivers.find((waiver) => coversOffender(waiver, offender)));
  return each.includes(undefined) ? undefined : each[0];
}

function lapsedWaivers(setting: Setting): string[] {
  const earlier = counterpartIn(setting.before);
  const lapsed = setting.after
    .filter((outcome) => isWaivable(outcome.status, outcome.control) && !waiverOf(refOf(outcome), setting))
    .flatMap((outcome) => {
      const [was, still] = [earlier(refOf(outcome)), setting.waiversOf(outcome.control)];
      return was ? setting.waiversOf(was).filter((waiver) => !still.includes(waiver)) : [];
    });
  return [...new Set(lapsed.map(({ id }) => id))];
}

function isWaivable(status: string, control: ControlRef): boolean {
  return status === 'WARN' || isFailing(status, control);
}
