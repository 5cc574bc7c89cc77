import { listFlag, type CommandDefinition } from '../definition.js';

export const waivers: CommandDefinition[] = [
  {
    name: 'waivers draft',
    summary: "print a waiver file for today's failures, reason and owner left to fill in",
    notes: `Examples:
  kube-bench-exporter waivers draft --namespace kube-bench > waivers.yaml
  kube-bench-exporter waivers draft --input results/ --status FAIL,WARN --expires 2027-06-30`,
    flags: [
      listFlag('--status <status>', 'FAIL (default), ERROR, or WARN for automated WARNs'),
      { syntax: '--expires <date>', help: 'last day of the waivers (default: in 90 days)' },
    ],
    groups: ['Cluster', 'Collecting', 'Storing', 'Reading results', 'General'],
    load: () => import('./draft.js'),
  },
  {
    name: 'waivers check',
    args: '<file>',
    summary: 'check a waiver file; needs no cluster',
    notes: `With --input <file or folder> of saved results, it also names the waivers that match nothing.
A file with a fault exits 2. Waivers that have expired or match nothing are reported, and exit 0.

Examples:
  kube-bench-exporter waivers check waivers.yaml
  kube-bench-exporter waivers check waivers.yaml --input results/`,
    groups: ['General'],
    load: () => import('./check.js'),
  },
  {
    name: 'reviews draft',
    summary: 'print a review for each manual control that has none, verdict and reason left to fill in',
    notes: `Reviews go in the waiver file, beside its waivers.
Example:
  kube-bench-exporter reviews draft --namespace kube-bench >> waivers.yaml`,
    flags: [{ syntax: '--expires <date>', help: 'last day of the reviews (default: in 90 days)' }],
    groups: ['Cluster', 'Collecting', 'Storing', 'Reading results', 'General'],
    load: () => import('./draft-reviews.js'),
  },
];
