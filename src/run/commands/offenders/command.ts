import { atFlag, failOnFlag, jsonFlag, listFlag, type CommandDefinition } from '../definition.js';
import { report } from '../report/command.js';

export const offenders: CommandDefinition = {
  name: 'offenders',
  args: '[control...]',
  summary: 'list the objects that fail policy controls, and what to change in each; scans nothing',
  notes: `Examples:
  kube-bench-exporter offenders --namespace kube-bench
  kube-bench-exporter offenders '5.2.*' --object-namespace 'shop-*' --severity high --fail-on WARN

With --fail-on, the exit code is 1 where nothing offends but what is known of the objects is stale.`,
  flags: [
    listFlag('--object-namespace <name>', 'only objects in these namespaces; a name or a glob'),
    listFlag('--severity <level>', 'only these: high, medium, low'),
    { syntax: '--all', help: 'also those that are waived or expected' },
    atFlag,
    failOnFlag,
    jsonFlag,
  ],
  groups: report.groups,
  load: () => import('./run.js'),
};
