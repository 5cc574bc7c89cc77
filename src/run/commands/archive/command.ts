import { jsonFlag, listFlag, type CommandDefinition } from '../definition.js';

export const archiveVerify: CommandDefinition = {
  name: 'archive verify',
  summary: 'check that no part of the archive is changed, missing or out of order; needs no cluster',
  notes: `Keep the last hash somewhere else: only that shows whether the archive's end is cut off later.
Example:
  kube-bench-exporter archive verify --archive s3://audit/prod --public-key archive.pub`,
  flags: [listFlag('--public-key <file>', 'every segment must be signed by one of these'), jsonFlag],
  groups: ['Storing', 'General'],
  load: () => import('./verify.js'),
};
