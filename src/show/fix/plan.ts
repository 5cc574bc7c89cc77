import { posix } from 'node:path';
import { productName } from '../../core/model/names.js';
import { formatSetting } from '../../decide/rules/requirements.js';
import type { Patch } from '../../decide/rules/rule.js';
import { findSettingRule } from '../../decide/rules/rules.js';
import { parseOrigin, type Origin } from '../../decide/sources/process.js';
import type { FindingGroup, GroupedControl } from '../analysis/group-findings.js';
import { getMark } from '../contract/words.js';
import { dropInName, type Distribution, type FixFormat } from './distributions.js';

export interface FixTarget {
  readonly format: FixFormat;
  readonly distribution: Distribution;
  /** Whether the rule of this name fails, or is unknown, on any of the nodes. */
  readonly isUnmet: (rule: string) => boolean;
}

export interface Edit extends Patch {
  readonly isFlag: boolean;
  /** What a list has now, on any of the nodes. */
  readonly items: readonly string[];
}

/** With neither `edits` nor `steps`, the distribution has no setting for the control. */
export interface ControlFix {
  readonly edits?: readonly Edit[];
  /** The lines that tell a person what to do. Without them, the control passes once the edits are made. */
  readonly steps?: readonly string[];
  /** The kubelet's flag that would win over the edits, where no scan has shown whether it has that. */
  readonly unseenFlag?: string | undefined;
}

/** Says whether a file of this format fixes a control, a person must, or nobody can. */
export function planFix(control: GroupedControl, target: FixTarget): ControlFix {
  const { control: id, title, findings } = control;
  const { name, offers, placeFlags } = target.distribution;
  const rule = findSettingRule(control.rule);
  if (!rule) return { steps: [title, `For kube-bench's remedy, run: ${productName} report --control ${id}`] };
  const { program, patch, first, needs, fix, reads } = rule;
  if (offers && program === 'kubelet') {
    const offered = offers === 'gke' || offers === 'aks' ? rule.managed?.[offers] : undefined;
    if (offered) return { steps: [`Set ${offered} in the kubelet configuration of the ${name} node pool.`] };
    if (offers !== 'bottlerocket' || !reads.some(({ bottlerocket }) => bottlerocket)) return {};
  }

  const evidence = listEvidence(findings.filter(isFailure));
  const found = evidence.filter(Boolean).map((line) => `Found: ${line}`);
  const explain = (...steps: string[]): ControlFix => ({ steps: [...steps, ...found] });
  const keys = reads.flatMap(({ bottlerocket }) => (offers && bottlerocket) || []);
  const there =
    keys.length > 0 ? [`Bottlerocket has that under settings.kubernetes, as ${keys.join(' and ')}.`] : [];
  if (first) return explain(fix, ...there, `First: ${first}`);
  if (needs && target.isUnmet(needs)) return explain(fix, `First: Fix ${needs}, or clients are locked out.`);
  if (!patch || program === 'kube-proxy') return explain(fix);
  if ((program === 'kubelet') === (target.format === 'kubeadm'))
    return explain(fix, `Its flags are given in ${placeFlags(program)}.`);

  const origins = evidence.map((line) => parseOrigin(patch.setting, line));
  if (program === 'kubelet') return planKubelet(patch, origins, target);
  // A file takes the place of the flag, and a list cannot be written anew without the items that it has.
  if (origins.some((origin) => (origin ? !origin.isFlag : patch.verb !== 'set'))) return explain(fix);
  const others = listEvidence(findings.filter((finding) => !isFailure(finding)));
  const passing = others.map((line) => parseOrigin(patch.setting, line));
  const items = [...origins, ...passing].flatMap(
    (origin) => (origin?.isFlag && origin.value?.split(',')) || [],
  );
  return { edits: [{ ...patch, isFlag: true, items: patch.verb === 'set' ? [] : items }] };
}

/** A FAIL whose audit looked in the wrong place says nothing of the setting. */
export function isFailure(finding: FindingGroup): boolean {
  return !finding.auditError && ['FAIL', 'WARN'].includes(getMark(finding));
}

/** Empty text stands for evidence that is not ours. */
function listEvidence(findings: readonly FindingGroup[]): string[] {
  const lines = findings.map(
    ({ decidedBy, evidence }) => (decidedBy !== 'kube-bench' && evidence?.actual) || '',
  );
  return [...new Set(lines)];
}

/** A kubelet's flag wins over every file, so a setting that came from a flag is fixed in that flag. */
function planKubelet(
  patch: Patch,
  origins: readonly (Origin | undefined)[],
  { format, distribution }: FixTarget,
): ControlFix {
  const places = new Set(origins.map((origin) => format !== 'bottlerocket' && origin?.isFlag === true));
  const edits = [...places].map((isFlag) => ({ ...patch, isFlag, items: [] }));
  if (format === 'bottlerocket' && !patch.setting.bottlerocket) return {};
  const { setting, value } = patch;
  const later = new Set(
    origins.map((origin) => origin?.file ?? '').filter((file) => isAppliedLater(file, format)),
  );
  if (later.size > 0) {
    const place = `${[...later].join(' and ')}, which the kubelet applies after this file`;
    return { steps: [`Set ${formatSetting(setting)} to ${value} in ${place}.`] };
  }
  const isSeen = format === 'bottlerocket' || origins.every((origin) => origin?.isFlag ?? origin?.file);
  if (format === 'nodeadm' || !places.has(true))
    return { edits, unseenFlag: isSeen ? undefined : `--${setting.flag}` };
  return {
    edits: edits.filter(({ isFlag }) => !isFlag),
    steps: [
      `Set --${setting.flag}=${value} in ${distribution.placeFlags('kubelet')}.`,
      `The flag wins over ${formatSetting(setting)} in any file.`,
    ],
  };
}

/** The kubelet applies its drop-ins in the order of their names. nodeadm writes a NodeConfig's settings to one. */
function isAppliedLater(file: string, format: FixFormat): boolean {
  return (
    file.endsWith('.conf') && posix.basename(file) > (format === 'nodeadm' ? '40-nodeadm.conf' : dropInName)
  );
}
