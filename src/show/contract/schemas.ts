// The JSON that the report, `changes --json` and the API have in common.
import { z } from 'zod';
import { marks, shownStatuses, statuses } from '../../core/model/status.js';
import { nodeStates } from '../../decide/view/node-view.js';

export const time = z.iso.datetime();
export const count = z.int().nonnegative();
export const status = z.enum(shownStatuses).describe('STALE is a PASS from a scan that is too old to count.');
export const check = z.enum(['automated', 'manual']).describe('`manual` where kube-bench measured nothing.');
export const nodeState = z.enum(nodeStates);
export const controlId = { benchmark: z.string(), target: z.string(), control: z.string() };

const statusCounts = z.record(z.enum(shownStatuses), count);
export const someNodes = z.object({
  count,
  names: z.array(z.string()).describe('The API gives the first few; a report gives all.'),
});

export const controlSchema = z.object({
  ...controlId,
  title: z.string(),
  section: z.string(),
  sectionTitle: z.string(),
  scored: z.boolean(),
  check,
  remediation: z.string(),
  status: status.describe('The worst on any node.'),
  counts: statusCounts.describe('Nodes by status.'),
});

export const evidenceSchema = z.object({
  actual: z.string(),
  expected: z.string(),
  reason: z.string(),
  audit: z.string(),
});

const waiverTerms = z.object({
  id: z.string(),
  reason: z.string(),
  owner: z.string(),
  expires: z.iso.date(),
});
export const waiverSchema = waiverTerms.extend({
  expired: z.boolean(),
  matches: count.describe('Results that it covers now.'),
});

export const findingSchema = z.object({
  status,
  check,
  reported: status.optional().describe('What the scan said, where that is not `status`.'),
  auditError: z.boolean().describe('It rests on an audit that was refused or did not run.'),
  failingSince: time.optional(),
  waiver: waiverTerms.optional(),
});

export const nodeSchema = z.object({
  name: z.string(),
  state: nodeState,
  reason: z.string().describe('Why it is not fresh, where that is known.'),
  group: z.string(),
  osImage: z.string(),
  kubeletVersion: z.string(),
  scannable: z.boolean().describe('False for a node that is skipped or not ready.'),
  scannedAt: time.optional(),
  scannerImage: z.string().optional(),
  error: z.object({ reason: z.string(), message: z.string(), at: time }).optional(),
  counts: z.record(z.enum(marks), count).describe('Controls by status. WARN is measured, MANUAL is not.'),
});

const side = z.enum([...statuses, 'ABSENT']);
export const changeSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['regressed', 'mended', 'changed']),
    at: time,
    node: z.string(),
    ...controlId,
    title: z.string(),
    check,
    from: side,
    to: side,
    newNode: z.boolean().describe('The node is new, and `from` is what the rest of its group has.'),
  }),
  z.object({
    kind: z.literal('benchmark'),
    at: time,
    node: z.string(),
    from: z.string(),
    to: z.string(),
    gained: z.array(z.string()),
    lost: z.array(z.string()),
  }),
]);

const gap = z.object({
  state: nodeState.describe('`fresh` where the result still holds but the last attempt failed.'),
  reason: z.string(),
  message: z.string().describe("The first of these nodes' error messages."),
  nodes: someNodes,
});

const odd = z.object({
  nodes: someNodes,
  group: z.string(),
  controls: z.array(z.object({ ...controlId, title: z.string() })),
  peers: count.describe('At least this many nodes of the group pass each of these controls.'),
});

export const summarySchema = z.object({
  cluster: z.string(),
  generatedAt: time,
  benchmarks: z.array(z.string()),
  scannerImages: z.array(z.string()),
  verdict: z.enum(['failing', 'inconclusive', 'warning', 'passing']),
  headline: z.string(),
  controlCounts: z.record(z.enum(marks), count).describe('By worst status. WARN is measured, MANUAL is not.'),
  resultCounts: statusCounts.describe('One result for each node and control.'),
  coverage: z.object({
    known: z.boolean().describe("False while the cluster's nodes could not be listed."),
    whole: z.boolean().describe('There are results, and nothing is stale, unscanned or unknown.'),
    headline: z.string(),
    states: z.record(nodeState, count).describe('Nodes by state, without `_cluster`.'),
    oldestScanAt: time.optional(),
    gaps: z.array(gap),
  }),
  oddNodes: z.array(odd).describe('Nodes that fail what their peers pass.'),
});

export type ControlJson = z.infer<typeof controlSchema>;
export type WaiverJson = z.infer<typeof waiverSchema>;
export type FindingJson = z.infer<typeof findingSchema>;
export type NodeJson = z.infer<typeof nodeSchema>;
export type ChangeJson = z.infer<typeof changeSchema>;
export type SomeNodes = z.infer<typeof someNodes>;
export type Gap = z.infer<typeof gap>;
export type OddNodes = z.infer<typeof odd>;
export type Summary = z.infer<typeof summarySchema>;
