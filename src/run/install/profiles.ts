import type { Options } from '../../core/config/options.js';
import {
  needsToKnowNodes,
  needToReadLease,
  needToReadResults,
  needToScan,
  needToStoreResults,
  type Need,
} from './needs.js';
import { needsToCheckObjects } from './object-needs.js';
import { ownLabels } from './ownership.js';
import { accountObjects, type Manifest, type Rule } from './rbac.js';

export const profileNames = ['readonly', 'ops'] as const;
export type ProfileName = (typeof profileNames)[number];

export const profileAccount = (cronjob: string, profile: ProfileName): string => `${cronjob}-${profile}`;

/** The account behind a profile's kubeconfig, and its roles. */
export function profileObjects(
  profile: ProfileName,
  namespace: string,
  options: Pick<Options, 'cronjob' | 'strategy' | 'objectChecks'>,
): Manifest[] {
  const needs = [...needsToKnowNodes(options), needToReadResults, needToReadLease(options.cronjob)];
  if (profile === 'ops') needs.push(needToScan(options.strategy), needToStoreResults);
  if (profile === 'ops' && options.objectChecks !== 'off' && options.strategy !== 'daemonset')
    needs.push(...needsToCheckObjects);
  const rulesIn = (scope: Need['scope']): Rule[] =>
    needs.filter((need) => need.scope === scope).flatMap(({ rules }) => rules);
  return accountObjects({
    name: profileAccount(options.cronjob, profile),
    namespace,
    labels: ownLabels(profile),
    rules: rulesIn('namespace'),
    clusterRules: rulesIn('cluster'),
    defaultRules: rulesIn('default'),
  });
}
