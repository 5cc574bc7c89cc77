import type { ObjectChecks, Offender, OmittedOffenders } from '../../core/model/offender.js';
import type { Waiver } from '../../core/model/waiver.js';
import { coversOffender, namesOffenders } from '../waivers/covers.js';

export const offenderStatuses = ['FAIL', 'WARN', 'WAIVED', 'EXPECTED'] as const;
export type OffenderStatus = (typeof offenderStatuses)[number];

interface Standing {
  /** FAIL or WARN as its control has it, unless it is excused. */
  readonly status: OffenderStatus;
  readonly waiver?: Waiver;
}

export interface OffenderView extends Offender, Standing {
  /** It came after the first look, and within the last 24 hours. */
  readonly isNew: boolean;
}

/** The offenders of one control. */
export interface Offenders {
  readonly present: readonly OffenderView[];
  /** New ones that are gone again. They fail nothing. */
  readonly gone: readonly OffenderView[];
  /** Workloads that have no pod just now. They fail nothing, and are not mended. */
  readonly idle: readonly OffenderView[];
  /** Counted, but not kept. */
  readonly omitted: readonly (OmittedOffenders & Standing)[];
}

export interface OffenderContext {
  readonly rule: string;
  readonly failsAs: 'FAIL' | 'WARN';
  /** Those of the control. */
  readonly waivers: readonly Waiver[];
  /** What was first seen after this is new. */
  readonly newAfter: number;
}

export function viewOffenders(objects: ObjectChecks, context: OffenderContext): Offenders {
  const { rule, failsAs, waivers } = context;
  const newAfter = Math.max(context.newAfter, objects.firstAt);
  const standing = ({ expected }: Pick<Offender, 'expected'>, waiver: Waiver | undefined): Standing =>
    expected ? { status: 'EXPECTED' } : waiver ? { status: 'WAIVED', waiver } : { status: failsAs };
  const viewAll = (offenders: readonly Offender[]): OffenderView[] =>
    offenders
      .filter((offender) => offender.rule === rule)
      .map((offender) => {
        const waiver = waivers.find((one) => coversOffender(one, offender));
        return { ...offender, ...standing(offender, waiver), isNew: offender.firstSeen > newAfter };
      });
  // Who was not kept is unknown, so only a waiver of the whole control can cover them.
  const whole = waivers.find((waiver) => !namesOffenders(waiver));
  const gone = viewAll(objects.gone);
  return {
    present: viewAll(objects.offenders),
    gone: gone.filter(({ isNew }) => isNew),
    idle: gone.filter(({ idleSince }) => idleSince !== undefined),
    omitted: objects.omitted
      .filter((some) => some.rule === rule)
      .map((some) => ({ ...some, ...standing(some, whole) })),
  };
}

export function isOpen({ status }: Standing): boolean {
  return status === 'FAIL' || status === 'WARN';
}

/** Where waivers cover every offender, the one that ends first, as the control then fails again. */
export function waiverOfAll({ present, omitted }: Offenders): Waiver | undefined {
  if (present.some(isOpen) || omitted.some(isOpen)) return undefined;
  return present.flatMap(({ waiver }) => waiver ?? []).sort((a, b) => a.endsAt - b.endsAt)[0];
}
