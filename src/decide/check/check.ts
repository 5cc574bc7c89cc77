// Judges what is not deployed yet, by the rules and the waivers that judge a cluster.
import { compareText, type Control } from '../../core/model/control.js';
import { getOrInsert } from '../../core/model/maps.js';
import { clusterNodeName, createBareNode } from '../../core/model/node.js';
import { severities } from '../../core/model/offender.js';
import type { ControlRef } from '../../core/model/record.js';
import { toOneLine } from '../../core/model/text.js';
import type { Waiver } from '../../core/model/waiver.js';
import { findRule } from '../rules/rules.js';
import { applyEnforce, type Policy } from '../view/policy.js';
import { createWaiverLookup, findWaiver } from '../waivers/resolve.js';
import { listBenchmarkControls } from './benchmarks.js';
import { judgeConfig } from './judge-configs.js';
import { judgeObjects } from './judge-objects.js';
import type { ManifestDocument, ManifestFault } from './manifest.js';

/** ERROR is for what could not be judged. */
const worstFirst = ['ERROR', 'FAIL', 'WARN', 'WAIVED'] as const;

export interface ManifestFinding extends ManifestFault {
  readonly status: (typeof worstFirst)[number];
  readonly waiver?: Waiver | undefined;
}

export interface CheckInput {
  readonly objects: readonly ManifestDocument[];
  readonly configs: readonly ManifestDocument[];
  readonly benchmark: string;
  /** Of the objects that name none. */
  readonly namespace: string;
}

/** By file and line. A rule that the benchmark has no control for finds nothing, as in a cluster. */
export function checkManifests(input: CheckInput, policy: Policy, now: number): ManifestFinding[] {
  const controls = listBenchmarkControls(input.benchmark);
  const forCluster = createWaiverLookup(createBareNode(clusterNodeName), policy, now);
  // A file builds nodes that have no name yet, so a waiver for certain nodes does not cover it.
  const forNodes = createWaiverLookup(createBareNode(''), policy, now);
  const refs = new Map<Control, ControlRef>();

  function judge(fault: ManifestFault, isObject: boolean): ManifestFinding[] {
    const { rule, isUnknown } = fault;
    const results = (controls.get(rule) ?? []).map((one): ManifestFinding => {
      const control = getOrInsert(refs, one, () => ({ ...one, rule, title: guessTitle(rule, policy) }));
      const status = isUnknown ? 'ERROR' : applyEnforce(one.scored ? 'FAIL' : 'WARN', control, policy);
      const waiver = isObject
        ? findWaiver(forCluster, { control, status, offender: fault })
        : findWaiver(forNodes, { control, status });
      return { ...fault, status: waiver ? 'WAIVED' : status, waiver };
    });
    // Where a rule answers several controls, the worst counts.
    return results.sort((a, b) => worstFirst.indexOf(a.status) - worstFirst.indexOf(b.status)).slice(0, 1);
  }

  const ofConfigs = input.configs.flatMap((config) => judgeConfig(config, controls));
  return [
    ...judgeObjects(input.objects, input.namespace).flatMap((fault) => judge(fault, true)),
    ...ofConfigs.flatMap((fault) => judge(fault, false)),
  ].sort(
    (a, b) =>
      compareText(a.file, b.file) ||
      a.line - b.line ||
      severities.indexOf(a.severity) - severities.indexOf(b.severity),
  );
}

/** We hold none of kube-bench's titles. A phrase is taken to be in one if it holds, or is among, the words that the rule answers. */
function guessTitle(rule: string, { waivers }: Policy): string {
  const titles = findRule(rule)?.titles;
  const phrases = waivers.flatMap(({ scope: { title = '' } }) =>
    titles?.test(toOneLine(title)) ? title : [],
  );
  return [titles?.source.replace(/\\b/g, ''), ...phrases].join(' | ');
}
