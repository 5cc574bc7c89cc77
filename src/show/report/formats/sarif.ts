import type * as Sarif from 'sarif';
import { buildControlKey } from '../../../core/model/control.js';
import { groupBy } from '../../../core/model/maps.js';
import { productName } from '../../../core/model/names.js';
import { clusterNodeName } from '../../../core/model/node.js';
import { formatObject } from '../../../core/model/offender.js';
import type { Evidence } from '../../../core/model/result.js';
import { isFinding, legend } from '../../../core/model/status.js';
import { cut, formatFirstFew, formatNumber, toPrintable } from '../../../core/model/text.js';
import type { Finding } from '../../../decide/view/finding.js';
import type { NodeView } from '../../../decide/view/node-view.js';
import { isUncovered } from '../../analysis/coverage.js';
import { describeOffenders } from '../../analysis/offenders.js';
import {
  describeControl,
  describeFinding,
  describeId,
  describeReview,
  getFindingMark,
} from '../../contract/describe.js';
import { formatWaiver, listNotes } from '../../contract/finding-words.js';
import { formatOffenderCounts, formatOffense } from '../../contract/offender-words.js';
import type { ControlJson, OffenderJson, Summary } from '../../contract/schemas.js';
import { formatGap, formatSpread, getMark, listUnconfirmed, toReference } from '../../contract/words.js';
import {
  buildFingerprints,
  buildLevel,
  buildMessage,
  encodePath,
  escapeMessage,
  sarifSchema,
} from '../../document/sarif.js';
import { cutExcerpt } from '../excerpt.js';
import type { Report } from '../report.js';

/** GitHub refuses a run with more results. */
const maxForGitHub = 25_000;

interface NodeFinding {
  readonly node: NodeView;
  readonly finding: Finding;
  /** Sets the result apart from others of its control in the same node group. */
  readonly variant: string;
}

/** Findings that share a result. The first stands for the others. */
type AlikeFindings = [NodeFinding, ...NodeFinding[]];

const coverageRule: Sarif.ReportingDescriptor = {
  id: 'coverage',
  shortDescription: { text: 'Every node has a fresh result' },
  fullDescription: { text: 'Nothing is known of a node that is stale or unscanned.' },
  help: { text: `Run ${productName} doctor to learn why scans fail.` },
};

/** A rule for each control, and a result for each node and offender that fails it. Passes are only counted. */
export async function* write(report: Report): AsyncIterable<string> {
  const { view, summary, filter } = report;
  const controls = view.controls.map(describeControl);
  const run: Sarif.Run = {
    tool: { driver: { name: productName, rules: [coverageRule, ...controls.map(buildRule)] } },
    automationDetails: { id: `${productName}/${view.cluster}/` },
    invocations: [buildInvocation(summary)],
    properties: { ...summary, filter: filter || undefined, reviews: view.reviews.map(describeReview) },
  };
  yield `{"$schema":"${sarifSchema}","version":"2.1.0","runs":[${JSON.stringify(run).slice(0, -1)},"results":[`;
  let count = 0;
  for await (const result of listResults(report, controls))
    yield `${count++ > 0 ? ',' : ''}\n${JSON.stringify(result)}`;
  yield '\n]}]}\n';
  if (count <= maxForGitHub) return;
  const hint = report.perGroup ? 'Narrow it with --status or --control.' : 'Add --per-group.';
  report.warn?.(
    `GitHub takes at most ${formatNumber(maxForGitHub)} results, and this has ${formatNumber(count)}. ${hint}`,
  );
}

/** GitHub refuses a whole file whose run did not succeed, so a gap is a result of the rule `coverage`. */
function buildInvocation({ generatedAt, coverage, kubelets }: Summary): Sarif.Invocation {
  const warnings = [
    ...(coverage.whole ? [] : [coverage.headline]),
    ...listUnconfirmed(kubelets, 20).map((line) => `${kubelets.headline}. ${line}`),
  ];
  return {
    executionSuccessful: true,
    endTimeUtc: generatedAt,
    toolExecutionNotifications: warnings.map((text) => ({ level: 'warning', message: buildMessage([text]) })),
  };
}

function buildRule(control: ControlJson): Sarif.ReportingDescriptor {
  const { title, remediation, ...properties } = control;
  const description = buildMessage([`${control.control} ${title}`]);
  // In SARIF, "rule" means this descriptor. The name of our own rule is in each result's properties.
  return {
    id: toReference(control),
    shortDescription: description,
    fullDescription: description,
    help: {
      text:
        escapeMessage(toPrintable(`${control.fix ?? ''}\n\n${remediation}`).trim()) ||
        'The benchmark gives no remedy.',
    },
    properties: { ...properties, rule: undefined, tags: ['security', 'cis'] },
  };
}

async function* listResults(report: Report, controls: ControlJson[]): AsyncIterable<Sarif.Result> {
  const { view, summary, perGroup, asked } = report;
  const at = (path: string[], ruleId: string, variant = ''): Partial<Sarif.Result> =>
    buildLocation([view.cluster || 'cluster', ...path], ruleId, variant);
  const getPath = ({ name, node }: NodeView): string[] =>
    perGroup && name !== clusterNodeName ? ['groups', node.group || '_none'] : ['nodes', name];
  const isListed = ({ status }: OffenderJson): boolean =>
    status !== 'EXPECTED' && (status !== 'WAIVED' || (asked.status?.includes(status) ?? true));

  if (!summary.coverage.whole)
    yield { ...at([], 'coverage'), level: 'error', message: buildMessage([summary.coverage.headline]) };
  for (const members of groupBy(view.nodes, (node) => getPath(node).join('/')).values()) {
    const path = getPath(members[0]);
    const atMembers = (ruleId: string, variant: string): Partial<Sarif.Result> =>
      at(path, ruleId, path[0] === 'groups' ? variant : '');
    for (const [gap, nodes] of groupBy(members.filter(isUncovered), formatGap)) {
      const subject = `${formatFirstFew(nodes.map(({ name }) => name))} ${nodes.length > 1 ? 'are' : 'is'}`;
      const message = buildMessage([`${subject} ${gap}`, nodes[0].error?.message]);
      yield { ...atMembers('coverage', gap), level: 'error', message, occurrenceCount: nodes.length };
    }
    for (const [node, shared] of groupBy(groupAlike(members), ([first]) => first.node)) {
      const getEvidence = await report.evidence(node);
      for (const alike of shared) {
        const [{ finding, variant }] = alike;
        const ruleId = toReference(describeId(finding.control));
        yield { ...atMembers(ruleId, variant), ...buildFindingResult(alike, getEvidence(finding.control)) };
        for (const offender of describeOffenders(finding).offenders.filter(isListed)) {
          const object = ['objects', offender.namespace, ...formatObject(offender).split('/')].filter(
            Boolean,
          );
          yield { ...at(object, ruleId, offender.subject), ...buildOffenderResult(offender, finding) };
        }
      }
    }
  }
  for (const control of controls.filter(({ check, counts }) => check === 'manual' && counts.WARN > 0)) {
    const sentences = [`${legend.MANUAL.label}: ${control.title}`, `Nodes: ${formatSpread(control)}`];
    yield {
      ...at([], toReference(control)),
      kind: 'review',
      level: 'none',
      message: buildMessage(sentences),
    };
  }
}

function groupAlike(members: readonly NodeView[]): Iterable<AlikeFindings> {
  const found = members.flatMap((node) =>
    node.findings.flatMap((finding) => {
      const mark = getFindingMark(node, finding);
      return isFinding(mark) ? { node, finding, variant: `${mark} ${finding.waiver?.id ?? ''}` } : [];
    }),
  );
  return groupBy(found, ({ finding, variant }) => `${buildControlKey(finding.control)} ${variant}`).values();
}

function buildFindingResult(alike: AlikeFindings, evidence: Evidence): Sarif.Result {
  const [{ node, finding }] = alike;
  // A custom benchmark may repeat an id.
  const names = [...new Set(alike.map((one) => one.node.name))];
  const described = describeFinding(node, finding);
  return {
    ...buildLevel(described),
    message: buildMessage([
      `${legend[getMark(described)].label} on ${formatFirstFew(names)}: ${finding.control.title}`,
      described.offenderCounts && formatOffenderCounts(described.offenderCounts),
      evidence.expected && `Expected: ${cut(evidence.expected, 200)}`,
      evidence.actual && `Actual${names.length > 1 ? ` on ${node.name}` : ''}: ${cutExcerpt(evidence, 300)}`,
      ...listNotes(described, names.length > 1 ? [] : undefined),
    ]),
    occurrenceCount: names.length,
    properties: { node: node.name, nodeState: node.state, group: node.node.group, ...described, evidence },
  };
}

function buildOffenderResult(offender: OffenderJson, { control }: Finding): Sarif.Result {
  const excuse = offender.waiver && `It is ${formatWaiver(offender.waiver)}`;
  const message = buildMessage([formatOffense(offender), control.title, excuse]);
  return { ...buildLevel(offender), message, properties: offender };
}

/** Code scanning services insist on a file, so everything is given a path below its cluster. */
function buildLocation(path: string[], ruleId: string, variant: string): Partial<Sarif.Result> {
  const uri = encodePath(path);
  const identity = `${uri} ${ruleId}${variant && ` ${variant}`}`;
  return {
    ruleId,
    locations: [
      {
        physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } },
        logicalLocations: [{ name: path.at(-1), fullyQualifiedName: path.join('/'), kind: 'resource' }],
      },
    ],
    ...buildFingerprints(identity),
  };
}
