import { jsonFlag, listFlag, type CommandDefinition } from '../definition.js';
import { report } from '../report/command.js';
import { scopeFlags } from '../report/scope-flags.js';

export const changes: CommandDefinition = {
  name: 'changes',
  summary: 'list which control changed, on which node, when, and from what to what',
  notes: `Examples:
  kube-bench-exporter changes --namespace kube-bench --since 24h --kind regressed
  kube-bench-exporter changes --since 2027-01-01 --control 4.2.1 --json
  kube-bench-exporter changes --since 90d --group pci --episodes`,
  flags: [
    { syntax: '--since <when>', help: 'a duration, or an ISO date or time (default: 7d)' },
    listFlag('--kind <kind>', 'only these: regressed, mended, changed, benchmark, offender'),
    { syntax: '--episodes', help: 'list how long each control failed in each pool, and by each offender' },
    ...scopeFlags,
    jsonFlag,
  ],
  groups: report.groups,
  load: () => import('./run.js'),
};
