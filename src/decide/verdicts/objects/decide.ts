import { groupBy } from '../../../core/model/maps.js';
import { productName } from '../../../core/model/names.js';
import {
  formatObject,
  formatPlace,
  type ObjectChecks,
  type OffenderId,
} from '../../../core/model/offender.js';
import type { Evidence, Outcome, Result } from '../../../core/model/result.js';
import { pluralize } from '../../../core/model/text.js';
import type { ObjectRule } from '../../rules/rule.js';
import { matchRule } from '../../rules/rules.js';
import { overturn } from '../apply-rule.js';

const namedInEvidence = 3;

/** Gives the objects the last word on each control that has a rule. It may be asked again of its own answer. */
export function decideByObjects(results: readonly Result[], objects: ObjectChecks): Result[] {
  const offenders = groupBy(objects.offenders, ({ rule }) => rule);
  const omitted = groupBy(objects.omitted, ({ rule }) => rule);
  return results.map((result) => {
    const rule = findObjectRule(result);
    if (!rule || result.status === 'INFO') return result;
    const { name } = rule;
    const named = offenders.get(name)?.filter(({ expected }) => !expected) ?? [];
    const unnamed = omitted.get(name)?.filter(({ expected }) => !expected) ?? [];
    const count = unnamed.reduce((sum, some) => sum + some.count, named.length);

    // Without its audit, only the title says that the failure is about what we looked at.
    if (count === 0 && result.status === 'FAIL' && !result.decidedBy && result.evidence.audit === '')
      return result;
    const decided = overturn(result, 'objects', count === 0);
    const isManual = count === 0 && rule.partial !== undefined;
    const status = isManual ? 'WARN' : decided.status;
    // Only a measurement can be overturned, and kube-bench is not held to objects that came after it looked.
    const measured = result.control.manual || result.auditError ? undefined : result.status;
    const said = result.decidedBy === 'objects' ? result.scannerStatus : measured;
    return {
      control: isManual ? { ...result.control, manual: true } : decided.control,
      status,
      auditError: false,
      decidedBy: 'objects',
      ...(said !== undefined && said !== status && { scannerStatus: said }),
      rule: name,
      evidence: buildEvidence(rule, named, count),
    };
  });
}

const notMeasured = `kube-bench left this control to the exporter, which has not decided it from the cluster's objects. Run: ${productName} doctor`;
const noRule = `kube-bench left this id to the exporter, which has no rule for a control of this title. Take it out of --skip in the cluster template.`;

/** What the scanner skipped for us is no choice of the user's. It is ERROR until a rule decides it. */
export function leaveToObjects(results: readonly Result[], ids: readonly string[]): Result[] {
  return results.map((result) => {
    const { control, status, evidence } = result;
    if (status !== 'INFO' || control.target !== 'policies' || !ids.includes(control.id)) return result;
    const hasRule = findObjectRule(result) !== undefined;
    // In another release of the benchmark, the id may be that of a control which has no audit.
    if (!hasRule && evidence.audit === '')
      return {
        ...result,
        control: { ...control, manual: true },
        status: 'WARN',
        evidence: { ...evidence, reason: '' },
      };
    const reason = hasRule ? notMeasured : noRule;
    return { ...result, status: 'ERROR', auditError: true, evidence: { ...evidence, reason } };
  });
}

/** A stored outcome may lack its rule, or have that of another benchmark, so its audit is asked again. */
export function findObjectRule({ control, evidence }: Outcome & Partial<Result>): ObjectRule | undefined {
  const rule = matchRule(control, evidence?.audit ?? '');
  return rule && !('program' in rule) ? rule : undefined;
}

export function buildEvidence(
  { expects, partial }: ObjectRule,
  named: readonly OffenderId[],
  count: number,
): Evidence {
  const names = named.slice(0, namedInEvidence).map(formatName);
  const more = names.length > 0 && count > names.length ? ` and ${count - names.length} more` : '';
  return {
    actual:
      count === 0
        ? `No offender${partial ? ` among ${partial.sees}` : ''}`
        : `Found: ${names.join(', ') || pluralize(count, 'offender')}${more}`,
    expected: expects,
    reason: partial ? `Only ${partial.sees} were looked at. ${partial.leaves}` : '',
    audit: '',
  };
}

function formatName(offender: OffenderId): string {
  const { subject } = offender;
  return `${formatObject(offender)}${formatPlace(offender)}${subject && ` (${subject})`}`;
}
