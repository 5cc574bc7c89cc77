import { noHostAccess } from '../../core/model/attempt.js';
import { isClusterTarget } from '../../core/model/control.js';
import { productName } from '../../core/model/names.js';
import { noEvidence, type Result } from '../../core/model/result.js';
import { isDoubt, type Doubt, type ProcessFacts, type Program } from '../rules/facts.js';
import { baseline } from '../rules/kubelet.js';
import { findSettingRule } from '../rules/rules.js';
import { hostSource } from '../sources/host/host-facts.js';
import type { FactSource, Observer, ScannerEntry, StaticContainer } from '../sources/source.js';
import { factSources } from '../sources/sources.js';
import { needsHostAccess } from '../sources/static-pods/static-pods.js';
import { applyRule } from './apply-rule.js';
import { createDoubtFinder } from './doubts.js';

/**
 * What one node's run amounts to: rules decide what the facts allow, and the rest is checked for doubt.
 * `replies` has, for each source that the run asked, its observer or why there is none.
 */
export function judgeRun(
  scanned: readonly ScannerEntry[],
  replies: ReadonlyMap<FactSource, Observer | string>,
  ofStaticPods: readonly StaticContainer[] = [],
): Result[] {
  const observers = factSources
    .map((source) => (typeof source === 'function' ? source : replies.get(source)))
    .filter((reply) => typeof reply === 'function');
  const staticContainers = replies.get(hostSource) === noHostAccess ? ofStaticPods : undefined;
  const entries = [...scanned, ...listBaselineEntries(scanned, replies.size > 0)];
  const run = staticContainers ? entries.map(discardVerdict) : entries;
  const findDoubt = createDoubtFinder(run);

  return run.map((entry) => {
    const { result, signs } = entry;
    const listProcesses = (
      program: Program,
      [observe, ...weaker] = observers.toReversed(),
    ): readonly ProcessFacts[] =>
      observe?.(program, { entry, run, staticContainers, askWeaker: () => listProcesses(program, weaker) }) ??
      [];
    const rule = findSettingRule(result.rule);
    const hasRule = rule && result.status !== 'INFO';
    const answer = hasRule ? applyRule(rule, result, listProcesses) : undefined;
    if (answer && !isDoubt(answer)) return staticContainers ? omitScannerStatus(answer) : answer;
    return signs && !result.auditError
      ? (applyDoubt(result, answer) ?? applyDoubt(result, findDoubt(entry)) ?? result)
      : result;
  });
}

/** Without host access, kube-bench only names a node's controls: its audits have looked at their own pod. */
function discardVerdict(entry: ScannerEntry): ScannerEntry {
  const { control, status, rule, evidence } = entry.result;
  if (isClusterTarget(control.target) || status === 'INFO' || (control.manual && !rule)) return entry;
  return {
    result: {
      control: { ...control, manual: true },
      status: 'WARN',
      auditError: false,
      ...(rule && { rule }),
      evidence: { ...evidence, actual: '', reason: needsHostAccess },
    },
  };
}

function omitScannerStatus(result: Result): Result {
  const { scannerStatus, ...rest } = result;
  return scannerStatus ? rest : result;
}

/** A PASS becomes ERROR. A FAIL or WARN keeps its status. Undefined where the doubt does not touch the result. */
function applyDoubt(result: Result, doubt: Doubt | undefined): Result | undefined {
  const passed = result.status === 'PASS';
  if (!doubt || (!passed && 'unproven' in doubt)) return undefined;
  const reason = result.evidence.reason || ('blind' in doubt ? doubt.blind : doubt.unproven);
  return {
    ...result,
    status: passed ? 'ERROR' : result.status,
    auditError: true,
    evidence: { ...result.evidence, reason },
  };
}

/**
 * GKE's benchmark has no control for an open kubelet, so we add three. They are ERROR until a rule decides them.
 * Other plain output lacks those controls only where its user has chosen some checks.
 */
function listBaselineEntries(run: readonly ScannerEntry[], hasAsked: boolean): ScannerEntry[] {
  const ofNode = run.map(({ result }) => result).filter(({ control }) => control.target === 'node');
  const isWanted = ofNode.some(({ control }) => hasAsked || control.benchmark.startsWith('gke-'));
  if (!isWanted || ofNode.some((result) => baseline.some(({ rule }) => rule.name === result.rule))) return [];
  const reason = `Neither the kubelet's reply nor the host's facts show this setting. Run: ${productName} doctor`;
  return baseline.map(({ rule, control }) => {
    const evidence = { ...noEvidence, expected: rule.expects, reason };
    return { result: { control, status: 'ERROR', auditError: true, rule: rule.name, evidence } };
  });
}
