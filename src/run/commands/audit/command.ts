import type { CommandDefinition } from '../definition.js';

export const audit: CommandDefinition = {
  name: 'audit',
  summary: 'account for a period, from the archive: coverage, findings and their time to mend, waivers',
  notes: `Examples:
  kube-bench-exporter audit --archive s3://audit/prod --from 30d
  kube-bench-exporter audit --archive archive/ --from 2027-01-01 --to 2028-01-01 --output audit.html`,
  flags: [
    { syntax: '--from <time>', help: 'where the period begins: an ISO date or time, or a duration ago' },
    { syntax: '--to <time>', help: 'where it ends; a date means its first moment (default: now)' },
    {
      syntax: '--format <name>',
      help: "table, html, json or csv (default: by --output's extension, else table)",
    },
    { syntax: '-o, --output <file>', help: 'write to this file, which is replaced only by a whole audit' },
  ],
  groups: ['Storing', 'General'],
  load: () => import('./run.js'),
};
