import type { Options } from '../../core/config/options.js';
import { buildOwnLabels } from './labels.js';
import { listNeeds, type Need, type Purpose } from './needs.js';
import { buildAccountObjects, type Manifest, type RbacRule } from './rbac.js';

export const profileNames = ['readonly', 'ops'] as const;
export type ProfileName = (typeof profileNames)[number];

type Installed = Pick<Options, 'cronjob' | 'strategy' | 'objectChecks'>;

export const profileAccount = (cronjob: string, profile: ProfileName): string => `${cronjob}-${profile}`;

/** The account behind a profile's kubeconfig, and its roles. */
export function buildProfileObjects(profile: ProfileName, namespace: string, options: Installed): Manifest[] {
  const checksObjects = options.objectChecks !== 'off' && options.strategy !== 'daemonset';
  const own: Record<ProfileName, (Purpose | false)[]> = {
    readonly: ["read the leader's Lease"],
    // For `scan`, and for `serve` on the holder's machine.
    ops: [
      'scan',
      'store results',
      'elect a leader',
      'make the Lease where it is missing',
      checksObjects && "check the cluster's objects",
    ],
  };
  const toRead: Purpose[] = ['know the nodes', 'read the templates', 'read stored results'];
  const all = listNeeds(options, [...toRead, ...own[profile]]);
  const listRules = (scope: Need['scope']): RbacRule[] =>
    all.filter((need) => need.scope === scope).flatMap(({ rules }) => rules);
  return buildAccountObjects({
    name: profileAccount(options.cronjob, profile),
    namespace,
    labels: buildOwnLabels(profile),
    rules: listRules('namespace'),
    clusterRules: listRules('cluster'),
    defaultRules: listRules('default'),
  });
}
