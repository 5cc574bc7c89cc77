import type { Offender, OffenderId } from '../../../core/model/offender.js';
import { cut, oneLine } from '../../../core/model/text.js';
import { rules, type RuleName } from './rules.js';

/** An offender in one look, before it is known whether it is new. */
export interface Found extends Omit<Offender, 'firstSeen' | 'idleSince'> {
  /** Of the object, or of its oldest pod that offends. */
  readonly createdAt: number;
}

/** What is known of any object. */
export interface Named extends Omit<OffenderId, 'subject'> {
  readonly createdAt: number;
}

const longestDetail = 200;

export function found(
  rule: RuleName,
  { namespace, kind, name, createdAt }: Named,
  detail: string,
  { subject = '', pods = 0, severity = rules[rule].severity, expected }: Particulars = {},
): Found {
  const offender = { rule, severity, namespace, kind, name, subject, detail, pods, createdAt };
  return expected ? { ...offender, expected } : offender;
}

type Particulars = Partial<Pick<Found, 'subject' | 'pods' | 'severity'>> & { readonly expected?: boolean };

/** Details quote paths and names that anyone who can make an object may choose. */
export function detailOf(parts: readonly string[]): string {
  return cut(oneLine(parts.join('; ')), longestDetail);
}
