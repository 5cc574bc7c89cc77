import type { Result } from '../../../core/model/result.js';
import { overturn } from '../overturn.js';
import { kubeletRules, type KubeletRule } from './rules.js';
import type { KubeletSettings } from './settings.js';

const rules = new Map<string | undefined, KubeletRule>(Object.entries(kubeletRules));

/** What the running kubelet's settings make of a result. Undefined where they prove nothing about it. */
export function decideByKubelet(scanned: Result, settings: KubeletSettings): Result | undefined {
  const rule = rules.get(scanned.rule);
  if (!rule || scanned.status === 'INFO') return undefined;
  const value = settings[rule.setting] ?? rule.absent;
  const passes = value === undefined ? undefined : rule.passes(value, settings, scanned);
  if (passes === undefined) return undefined;
  const evidence = {
    actual: `${rule.setting}: ${value}`,
    expected: `'${rule.setting}' ${rule.wanted}`,
    reason: '',
    audit: 'GET /configz',
  };
  return { ...overturn(scanned, { by: 'kubelet', passes }), evidence };
}
