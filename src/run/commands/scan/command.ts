import { failOnFlag, jsonFlag, listFlag, type CommandDefinition } from '../definition.js';
import { groupFlag } from '../report/scope-flags.js';

export const scan: CommandDefinition = {
  name: 'scan',
  summary: 'scan now, whatever the TTL, and print a summary',
  notes: `Examples:
  kube-bench-exporter scan --namespace kube-bench --node worker-1
  kube-bench-exporter scan --input worker-1.json --fail-on FAIL`,
  flags: [
    listFlag('--node <name>', 'only these nodes, or _cluster; a name or a glob'),
    groupFlag,
    { syntax: '--if-stale', help: 'only nodes whose result is older than --ttl' },
    failOnFlag,
    jsonFlag,
  ],
  groups: ['Cluster', 'Collecting', 'Scheduling', 'Storing', 'Reading results', 'General'],
  load: () => import('./run.js'),
};
