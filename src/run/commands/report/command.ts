import { atFlag, failOnFlag, listFlag, type CommandDefinition } from '../definition.js';
import { scopeFlags } from './scope-flags.js';

export const report: CommandDefinition = {
  name: 'report',
  summary: 'write the stored results, with evidence and remedies; scans nothing',
  notes: `Examples:
  kube-bench-exporter report --namespace kube-bench --output audit.html
  kube-bench-exporter report --input results/ --status FAIL,ERROR --control '4.2.*'
  kube-bench-exporter report --format junit --output kube-bench.xml --fail-on FAIL
  kube-bench-exporter report --archive s3://audit/prod --at 2027-01-31 --output january.html

With --fail-on, the exit code is 1 where nothing fails but a node is stale or unscanned.`,
  flags: [
    {
      syntax: '--format <name>',
      help: "table, json, csv, html, markdown, junit, sarif or kube-bench (default: by --output's extension, else table)",
    },
    { syntax: '-o, --output <file>', help: 'write to this file, which is replaced only by a whole report' },
    atFlag,
    ...scopeFlags,
    listFlag('--status <status>', 'list only these: FAIL, ERROR, WARN, WAIVED, INFO, PASS, STALE'),
    { syntax: '--per-group', help: 'in SARIF, one result for each pool instead of each node' },
    failOnFlag,
  ],
  groups: ['Cluster', 'Collecting', 'Storing', 'Reading results', 'General'],
  load: () => import('./run.js'),
};
