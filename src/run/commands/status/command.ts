import { failOnFlag, jsonFlag, type CommandDefinition } from '../definition.js';
import { groupFlag } from '../report/scope-flags.js';
import { scan } from '../scan/command.js';

export const status: CommandDefinition = {
  name: 'status',
  args: '<control...>',
  summary: 'scan what is older than the TTL, then give one verdict per control across all nodes',
  notes: `Examples:
  kube-bench-exporter status --namespace kube-bench 4.2.1 4.2.2
  kube-bench-exporter status --cached --json --fail-on FAIL 4.2.1`,
  flags: [
    { syntax: '--cached', help: 'answer from stored results, and scan nothing' },
    groupFlag,
    failOnFlag,
    jsonFlag,
  ],
  groups: scan.groups,
  load: () => import('./run.js'),
};
