import type { CommandDefinition } from '../definition.js';

export const kubeconfig: CommandDefinition = {
  name: 'kubeconfig',
  summary: 'print a kubeconfig with a short-lived token, for an auditor or an operator',
  notes: `Whoever may scan may create pods with host access, and so is root on every node.

Example:
  kube-bench-exporter kubeconfig -n kube-bench --profile readonly --duration 8h > auditor.kubeconfig`,
  flags: [
    { syntax: '--profile <name>', help: 'readonly (reads results) or ops (also scans)' },
    { syntax: '--duration <duration>', help: 'life of the token, at least 10m (default: 1h)' },
    { syntax: '--server <url>', help: "the API server's address for its holder (default: the one in use)" },
    { syntax: '--remove', help: "remove the profile's account and roles, which ends all its tokens" },
  ],
  groups: ['Cluster', 'General'],
  load: () => import('./run.js'),
};
