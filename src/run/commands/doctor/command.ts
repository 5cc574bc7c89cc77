import { jsonFlag, type CommandDefinition } from '../definition.js';

export const doctor: CommandDefinition = {
  name: 'doctor',
  summary:
    'check configuration, connection, RBAC, templates, admission, capacity, kubelets and the archive, and say how to mend each fault',
  notes: `It changes nothing in the cluster, and checks the permissions of whoever runs it.
Exit 1 means a fault; warnings leave it 0.

Examples:
  kube-bench-exporter doctor -n kube-bench
  kubectl -n kube-bench exec deploy/kube-bench-exporter -- kube-bench-exporter doctor`,
  flags: [jsonFlag],
  groups: ['Cluster', 'Collecting', 'Scheduling', 'Storing', 'Reading results', 'General'],
  load: () => import('./run.js'),
};
