import { platformNames, scannerImage } from '../../install/platforms.js';
import type { CommandDefinition } from '../definition.js';

export const bootstrap: CommandDefinition = {
  name: 'bootstrap',
  summary: 'create or repair the scan templates and their RBAC, without Helm',
  notes: `Each run undoes changes made to its objects by hand. To keep your own, apply the YAML of --dry-run yourself.
Unless given --object-checks off, it leaves the policy controls to object checks, so whoever scans needs their rights.

Examples:
  kube-bench-exporter bootstrap -n kube-bench && kube-bench-exporter scan -n kube-bench
  kube-bench-exporter bootstrap -n kube-bench --platform eks --dry-run > kube-bench.yaml`,
  flags: [
    {
      syntax: '--platform <name>',
      help: `${platformNames.join(', ')} (default: as last time, else what the nodes show)`,
    },
    { syntax: '--image <image>', help: `scanner image (default: ${scannerImage})` },
    { syntax: '--benchmark <name>', help: "such as cis-1.12 (default: kube-bench's own choice)" },
    { syntax: '--no-kubelet-config', help: 'scan pods do not ask their kubelet for its running settings' },
    { syntax: '--dry-run', help: 'print the objects as YAML and change nothing' },
    { syntax: '--remove', help: 'remove what bootstrap and kubeconfig made, stored results included' },
  ],
  groups: ['Cluster', 'General'],
  load: () => import('./run.js'),
};
