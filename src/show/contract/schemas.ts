// The JSON that the report, `changes --json` and the API have in common.
import { z } from 'zod';
import { kubeletAnswers } from '../../core/model/kubelet.js';
import { offenderStatuses, severities } from '../../core/model/offender.js';
import { deciders } from '../../core/model/result.js';
import { marks, nodeStates, scanStatuses, shownStatuses, statuses } from '../../core/model/status.js';

export const time = z.iso.datetime();
export const count = z.int().nonnegative();
const status = z.enum(shownStatuses).describe('STALE is a PASS from a scan that is too old to count.');
const check = z.enum(['automated', 'manual']).describe('`manual` where kube-bench measured nothing.');
export const nodeState = z.enum(nodeStates);
export const controlId = { benchmark: z.string(), target: z.string(), control: z.string() };

export const titledControl = z.object({ ...controlId, title: z.string() });

const decidedBy = z.enum(deciders).describe('Who had the last word.');
const scannerStatus = z.enum(scanStatuses).describe('What kube-bench said, where that was overturned.');
const kubeletAnswer = z.enum(kubeletAnswers);
const statusCounts = z.record(z.enum(shownStatuses), count);
export const offenderCounts = z.record(z.enum(offenderStatuses), count);
export const someNodes = z.object({
  count,
  names: z.array(z.string()).describe('The API gives the first few; a report gives all.'),
});

const rule = z.string().describe("The exporter's own rule, whose name is the same in every benchmark.");

export const controlSchema = z.object({
  ...controlId,
  rule: rule.optional(),
  title: z.string(),
  section: z.string(),
  sectionTitle: z.string(),
  scored: z.boolean(),
  check,
  fix: z.string().optional().describe("What to change, in one line, by the control's rule."),
  remediation: z.string(),
  status: status.describe('The worst on any node.'),
  auditError: z.boolean().describe('Its status is WARN, and rests only on audits that did not run.'),
  counts: statusCounts.describe('Nodes by status.'),
  groups: z
    .array(z.object({ name: z.string(), counts: statusCounts }))
    .describe('The same by node group. Nodes in no group are under an empty name.'),
});

export const evidenceSchema = z.object({
  actual: z.string(),
  expected: z.string(),
  reason: z.string(),
  audit: z.string(),
});

const names = z.array(z.string()).readonly().optional();
const standing = {
  expired: z.boolean(),
  matches: count.describe('Results, and offenders, that it covers now.'),
  scope: z
    .object({
      controls: names,
      rules: names,
      benchmark: names,
      title: z.string().optional(),
      target: names,
      nodes: names,
      nodeSelector: z.string().optional(),
      groups: names,
      clusters: names,
      namespaces: names,
      objects: names,
      subjects: names,
    })
    .describe('The keys that narrow it, as its file has them.'),
  covers: z.string().describe('The same in words.'),
};

const terms = { id: z.string(), reason: z.string(), expires: z.iso.date() };
const waiverTerms = z.object({ ...terms, owner: z.string() });
export const waiverSchema = waiverTerms.extend(standing);

const reviewTerms = z.object({
  ...terms,
  verdict: z.enum(['pass', 'fail', 'not-applicable']),
  evidence: z.string().optional().describe('Where the proof is kept.'),
  reviewer: z.string(),
  reviewed: z.iso.date(),
});
export const reviewSchema = reviewTerms.extend({
  ...standing,
  postdated: z.boolean().describe('The day in `reviewed` has not come, so it decides nothing yet.'),
  superseded: count.describe('The `matches` that a later review has taken over.'),
});

export const findingSchema = z.object({
  status,
  check,
  reported: status.optional().describe('What the scan said, where that is not `status`.'),
  auditError: z.boolean().describe('It rests on an audit that was refused or did not run.'),
  failingSince: time.optional(),
  waiver: waiverTerms.optional(),
  decidedBy,
  scannerStatus: scannerStatus.optional(),
  rule: rule.optional(),
  review: reviewTerms.optional(),
  offenderCounts: offenderCounts.optional().describe("Present if the cluster's objects were checked."),
});

const offenderKind = {
  ...controlId,
  rule,
  severity: z.enum(severities),
  status: z.enum(offenderStatuses).describe("EXPECTED is Kubernetes' own, or this installation's."),
  namespace: z.string(),
};

export const offenderSchema = z.object({
  ...offenderKind,
  kind: z.string(),
  name: z.string(),
  subject: z.string().describe('Of a binding, such as `Group:devs`.'),
  detail: z.string().describe('What to change.'),
  pods: count,
  firstSeen: time,
  isNew: z
    .literal(true)
    .optional()
    .describe('The offender appeared within the last 24 hours, and after the first check of the cluster.'),
  isWorse: z.literal(true).optional().describe('The offender got worse within the last 24 hours.'),
  waiver: waiverTerms.optional(),
});

export const omittedSchema = z
  .object({ ...offenderKind, count })
  .describe('Offenders past the limit of what is kept: counted, but not named.');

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
  kubelet: kubeletAnswer.optional().describe('Whether the running kubelet told its settings, or why not.'),
  error: z.object({ reason: z.string(), message: z.string(), at: time }).optional(),
  counts: z
    .record(z.enum(marks), count)
    .describe('Controls by status. WARN is measured; MANUAL and UNRUN are not.'),
});

const side = z.enum([...statuses, 'ABSENT']);
const changeOrigin = {
  at: time,
  node: z.string().describe('Empty where a group was fixed by the loss of the nodes that failed.'),
  group: z.string(),
};
const controlChange = {
  ...changeOrigin,
  ...titledControl.shape,
  check,
  from: side,
  to: side,
  waiver: z.string().optional().describe('The id of the waiver that covered it at the time.'),
};
export const changeSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.enum(['regressed', 'mended', 'changed']),
    ...controlChange,
    newNode: z.boolean().describe('The node is new, and `from` is what its group had.'),
  }),
  z.object({
    kind: z
      .literal('offender')
      .describe('One came (`from` is ABSENT), went (`to` is), or got worse (neither is).'),
    ...controlChange,
    offender: offenderSchema.pick({
      namespace: true,
      kind: true,
      name: true,
      subject: true,
      severity: true,
      detail: true,
      firstSeen: true,
    }),
  }),
  z.object({
    kind: z.literal('benchmark'),
    ...changeOrigin,
    from: z.string(),
    to: z.string(),
    gained: z.array(z.string()),
    lost: z.array(z.string()),
    lapsed: z.array(z.string()).describe('The ids of waivers that covered a failure until the switch.'),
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
  controls: z.array(titledControl),
  peers: count.describe('At least this many nodes of the group pass each of these controls.'),
});

const kubelets = z.object({
  confirmed: count.describe('Nodes whose running kubelet told its settings.'),
  unconfirmed: count.describe('Nodes where only the files that kube-bench read say what they are.'),
  headline: z.string().describe('Empty where no control is about a kubelet.'),
  causes: z.array(z.object({ answer: kubeletAnswer, cause: z.string(), cure: z.string(), nodes: someNodes })),
});

const correction = titledControl.extend({
  decidedBy,
  scannerStatus,
  status: z.enum(scanStatuses).describe('What was found, before waivers.'),
  nodes: someNodes,
});

export const summarySchema = z.object({
  cluster: z.string(),
  generatedAt: time,
  benchmarks: z.array(z.string()),
  scannerImages: z.array(z.string()),
  verdict: z.enum(['failing', 'inconclusive', 'warning', 'passing']),
  headline: z.string(),
  controlCounts: z
    .record(z.enum(marks), count)
    .describe('By worst status. WARN is measured; MANUAL and UNRUN are not.'),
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
  groups: z
    .array(z.object({ name: z.string(), nodes: count, failing: count.describe('Nodes with a FAIL.') }))
    .describe('Node groups, without the nodes that are skipped.'),
  kubelets,
  corrections: z
    .array(correction)
    .describe('Where the kubelet, the host or the objects overturned kube-bench.'),
  offenderCounts: offenderCounts
    .optional()
    .describe(
      "One for each control that an object offends. Absent where the cluster's objects were not checked.",
    ),
  manual: z.object({
    controls: count,
    reviewed: count.describe('Those that a review decides on every node.'),
    headline: z.string().describe('Empty where no control is manual.'),
  }),
});

export type TitledControl = z.infer<typeof titledControl>;
export type ControlIdJson = Omit<TitledControl, 'title'>;
export type ControlJson = z.infer<typeof controlSchema>;
export type WaiverJson = z.infer<typeof waiverSchema>;
export type ReviewJson = z.infer<typeof reviewSchema>;
export type Correction = z.infer<typeof correction>;
export type FindingJson = z.infer<typeof findingSchema>;
export type OffenderJson = z.infer<typeof offenderSchema>;
export type OmittedJson = z.infer<typeof omittedSchema>;
export type OffenderCounts = z.infer<typeof offenderCounts>;
export type NodeJson = z.infer<typeof nodeSchema>;
export type ChangeJson = z.infer<typeof changeSchema>;
export type SomeNodes = z.infer<typeof someNodes>;
export type CoverageGap = z.infer<typeof gap>;
export type OddNodes = z.infer<typeof odd>;
export type Summary = z.infer<typeof summarySchema>;
