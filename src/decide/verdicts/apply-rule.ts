import { baselineBenchmark, type Control } from '../../core/model/control.js';
import { findSubject } from '../../core/model/decisive-lines.js';
import { memoize } from '../../core/model/maps.js';
import { noEvidence, type Result } from '../../core/model/result.js';
import { cut, formatFirstFew } from '../../core/model/text.js';
import {
  isDoubt,
  type Doubt,
  type Fact,
  type FileFact,
  type FileSet,
  type ProcessFacts,
  type Program,
  type Setting,
  type Witness,
} from '../rules/facts.js';
import { hasScannerFailed } from '../rules/requirements.js';
import type { SettingRule } from '../rules/rule.js';
import { getScannerStatus } from './sight.js';

/** The processes of a program, as all the sources together know them. */
export type ListProcesses = (program: Program) => readonly ProcessFacts[];

interface Ruling {
  readonly passes: boolean;
  readonly actual: string;
  readonly source: Witness;
}

/** A rule's own result, a doubt about kube-bench's, or undefined where the facts say nothing. */
export function applyRule(
  rule: SettingRule,
  scanned: Result,
  listProcesses: ListProcesses,
): Result | Doubt | undefined {
  const answers = listProcesses(rule.program).map((process) =>
    judgeProcess(rule, scanned, process, listProcesses),
  );
  if (answers.length === 0) return describeAbsence(rule, scanned);
  const rank = (answer: Ruling | Doubt | undefined): number =>
    isDoubt(answer) ? 1 : answer ? Number(answer.passes) * 3 : 2;
  const worst = answers.reduce((a, b) => (rank(b) < rank(a) ? b : a));
  if (!worst || isDoubt(worst)) return worst;
  if (worst.passes && !mayPass(rule, scanned)) return undefined;
  const { passes, actual, source } = worst;
  const evidence = { actual: cut(actual, 4000), expected: rule.expects, reason: '', audit: source.audit };
  return { ...overturn(scanned, source.name, passes), evidence };
}

/** Gives a rule the last word. It may be applied to its own result, since what kube-bench said is kept. */
export function overturn(
  result: Result,
  decidedBy: NonNullable<Result['decidedBy']>,
  passes: boolean,
): Result {
  const { scannerStatus, control, ...rest } = result;
  const said = scannerStatus ?? getScannerStatus(result);
  const status = passes ? 'PASS' : control.scored ? 'FAIL' : 'WARN';
  const overturned = said !== status && control.benchmark !== baselineBenchmark && { scannerStatus: said };
  return { control: markMeasured(control), ...rest, status, auditError: false, decidedBy, ...overturned };
}

const markMeasured = memoize((control: Control): Control =>
  control.manual ? { ...control, manual: false } : control,
);

function judgeProcess(
  rule: SettingRule,
  scanned: Result,
  process: ProcessFacts,
  listProcesses: ListProcesses,
): Ruling | Doubt | undefined {
  /** All that the verdict rests on, in the order in which it was read. */
  const grounds: (Fact | Doubt | undefined)[] = [];
  const findProcess = ({ program }: Pick<Setting, 'program'>): ProcessFacts | undefined =>
    program === rule.program ? process : listProcesses(program)[0];
  const listKnownFiles = (other: ProcessFacts | undefined, set: FileSet): readonly FileFact[] => {
    const files = other?.listFiles(set);
    return isDoubt(files) ? [] : (files ?? []);
  };

  const passes = rule.passes(
    {
      read(setting) {
        const fact = findProcess(setting)?.read(setting);
        grounds.push(fact);
        return fact && !isDoubt(fact) ? fact : { value: undefined, isSet: false };
      },
      peek(setting) {
        const fact = findProcess(setting)?.read(setting);
        return isDoubt(fact) ? undefined : fact?.value;
      },
      peekFile: (setting) => listKnownFiles(findProcess(setting), { settings: [setting] })[0],
      checkFiles(set, isWrong) {
        const own = process.listFiles(set);
        if (isDoubt(own)) return void grounds.push(own);
        if (!own?.[0]) return undefined;
        // Other programs' files count where they are known: etcd may well run on another machine.
        const others = [...new Set(set.settings.map(({ program }) => program))]
          .filter((program) => program !== rule.program)
          .flatMap((program) => listKnownFiles(findProcess({ program }), set));
        const wrong = [...own, ...others].filter(isWrong);
        const named = (wrong.length > 0 ? wrong : own).map(
          ({ path, mode, owner }) => `${path} (${mode}, ${owner})`,
        );
        const evidence = formatFirstFew([...new Set(named)], 5);
        grounds.push({ value: '', isSet: true, evidence, source: own[0].source });
        return wrong.length === 0;
      },
    },
    scanned,
  );

  const doubt = grounds.find(isDoubt);
  const facts = grounds as Fact[];
  const last = facts.at(-1);
  if (doubt || !last || passes === undefined || grounds.includes(undefined)) return doubt;
  if (facts.some(({ isGuess }) => isGuess))
    return passes || !last.isSet
      ? undefined
      : { unproven: `kube-bench passed it, but its own evidence says otherwise.` };
  const unproven = passes && facts.find((fact) => fact.unproven)?.unproven;
  if (unproven) return { unproven };
  const lines = passes
    ? [...facts.filter(({ isSet }) => isSet), last].map(({ evidence }) => evidence)
    : locateFailure(last);
  return { passes, actual: [...new Set(lines)].join('; '), source: last.source };
}

/** Whoever fixes a setting must know the flag or the file that sets it. */
function locateFailure({ evidence, locate }: Fact): string[] {
  const origin = locate?.();
  return !origin ? [evidence] : origin.startsWith(`${evidence}, `) ? [origin] : [evidence, origin];
}

/** There is nothing to pass or to fail. */
function describeAbsence({ program, expects }: SettingRule, scanned: Result): Result {
  const evidence = { ...noEvidence, actual: `This node runs no ${program}`, expected: expects };
  const scannerStatus = getScannerStatus(scanned);
  return { ...scanned, status: 'INFO', auditError: false, decidedBy: 'host', scannerStatus, evidence };
}

/** A title is not enough to turn a failure into a PASS: the control's own audit must have been about that setting. */
function mayPass({ reads, files }: SettingRule, scanned: Result): boolean {
  const { control, evidence, decidedBy } = scanned;
  if (decidedBy ?? !hasScannerFailed(scanned)) return true;
  // kube-bench names no setting where its audit did not run, or where it could not compare the value.
  const words = evidence.audit && `${control.title} ${control.remediation}`;
  const tested =
    `${evidence.audit} ${findSubject(evidence.expected) ? evidence.expected : words}`.toLowerCase();
  if (files) return /\b(?:stat|ls)\b/.test(evidence.audit);
  // A benchmark may name a setting by its variable, or a nested field by its last key alone, as `clientCAFile`.
  return reads
    .flatMap(({ flag, field }) => [
      flag,
      flag?.replaceAll('-', '_'),
      field,
      field?.replace(/^.*\.(?=[^.]*[A-Z-])/, ''),
    ])
    .some((word) => word !== undefined && tested.includes(word.toLowerCase()));
}
