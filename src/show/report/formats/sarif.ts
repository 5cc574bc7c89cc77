import { createHash } from 'node:crypto';
import type * as Sarif from 'sarif';
import { productName } from '../../../core/model/names.js';
import type { Evidence } from '../../../core/model/result.js';
import { cut, oneLine, printable } from '../../../core/model/text.js';
import type { NodeView } from '../../../decide/view/node-view.js';
import { isUncovered } from '../../analysis/coverage.js';
import { describeControl, describeFinding, describeId, findingMark } from '../../contract/describe.js';
import { excerpt } from '../excerpt.js';
import { pacer } from '../../../core/model/pace.js';
import type { Report } from '../report.js';
import type { ControlJson } from '../../contract/schemas.js';
import { gapLabel, markFor, notesOn, referenceOf, spreadOf } from '../../contract/words.js';
import { isFinding, legend } from '../../../core/model/status.js';
import type { Finding } from '../../../decide/view/finding.js';

const schema = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';

const coverageRule: Sarif.ReportingDescriptor = {
  id: 'coverage',
  shortDescription: { text: 'Every node has a fresh result' },
  fullDescription: { text: 'Nothing is known of a node that is stale or unscanned.' },
  help: { text: `Run ${productName} doctor to learn why scans fail.` },
};

/** A rule for each control, and a result for each node that does not pass it. Passes are only counted. */
export async function* write(report: Report): AsyncIterable<string> {
  const { view, summary, filter } = report;
  const controls = view.controls.map(describeControl);
  const run: Sarif.Run = {
    tool: { driver: { name: productName, rules: [coverageRule, ...controls.map(ruleOf)] } },
    automationDetails: { id: `${productName}/${view.cluster}/` },
    invocations: [{ executionSuccessful: summary.coverage.whole, endTimeUtc: summary.generatedAt }],
    properties: { ...summary, filter: filter || undefined },
  };
  yield `{"$schema":"${schema}","version":"2.1.0","runs":[${JSON.stringify(run).slice(0, -1)},"results":[`;
  let separator = '';
  for await (const result of resultsOf(report, controls)) {
    yield `${separator}\n${JSON.stringify(result)}`;
    separator = ',';
  }
  yield '\n]}]}\n';
}

async function* resultsOf(
  { view, summary, evidence }: Report,
  controls: ControlJson[],
): AsyncIterable<Sarif.Result> {
  const pace = pacer();
  const at = (node: string, ruleId: string): Partial<Sarif.Result> => placeOf(view.cluster, node, ruleId);
  if (!summary.coverage.whole) {
    yield { ...at('', 'coverage'), level: 'error', message: messageOf([summary.coverage.headline]) };
  }
  for (const node of view.nodes) {
    if (isUncovered(node)) {
      const message = messageOf([`${node.name} is ${gapLabel(node)}`, node.error?.message]);
      yield { ...at(node.name, 'coverage'), level: 'error', message };
    }
    const findings = node.findings.filter((finding) => isFinding(findingMark(node, finding)));
    if (findings.length > 0) {
      const evidenceOf = await evidence(node);
      for (const finding of findings) {
        const ruleId = referenceOf(describeId(finding.control));
        yield { ...at(node.name, ruleId), ...resultOf(node, finding, evidenceOf(finding.control)) };
      }
    }
    await pace();
  }
  for (const control of controls.filter(({ check, counts }) => check === 'manual' && counts.WARN > 0)) {
    const message = messageOf([`${legend.MANUAL.label}: ${control.title}`, `Nodes: ${spreadOf(control)}`]);
    yield { ...at('', referenceOf(control)), kind: 'review', level: 'none', message };
  }
}

function ruleOf(control: ControlJson): Sarif.ReportingDescriptor {
  const { title, remediation, ...properties } = control;
  const description = messageOf([`${control.control} ${title}`]);
  return {
    id: referenceOf(control),
    shortDescription: description,
    fullDescription: description,
    help: { text: escaped(printable(remediation).trim()) || 'The benchmark gives no remedy.' },
    properties: { ...properties, tags: ['security', 'cis'] },
  };
}

function resultOf(node: NodeView, finding: Finding, evidence: Evidence): Sarif.Result {
  const described = describeFinding(node, finding);
  const { waiver, status } = described;
  return {
    level: waiver ? 'note' : status === 'WARN' ? 'warning' : 'error',
    message: messageOf([
      `${legend[markFor(described)].label} on ${node.name}: ${finding.control.title}`,
      evidence.expected && `Expected: ${cut(evidence.expected, 200)}`,
      evidence.actual && `Actual: ${excerpt(evidence, 300)}`,
      ...notesOn(described),
    ]),
    suppressions: waiver ? [{ kind: 'external', status: 'accepted', justification: waiver.reason }] : [],
    properties: { node: node.name, nodeState: node.state, ...described, evidence },
  };
}

/** Code scanning services insist on a file and a line, so a node is given a path of its own. */
function placeOf(cluster: string, node: string, ruleId: string): Partial<Sarif.Result> {
  const path = [cluster || 'cluster', ...(node ? ['nodes', node] : [])];
  const uri = path.map((part) => encodeURIComponent(Buffer.from(part).toString())).join('/');
  return {
    ruleId,
    locations: [
      {
        physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } },
        logicalLocations: [{ name: path.at(-1), fullyQualifiedName: path.join('/'), kind: 'resource' }],
      },
    ],
    partialFingerprints: {
      primaryLocationLineHash: createHash('sha256').update(`${uri} ${ruleId}`).digest('hex').slice(0, 32),
    },
  };
}

function messageOf(sentences: (string | undefined)[]): { text: string } {
  return { text: escaped(oneLine(`${sentences.filter(Boolean).join('. ')}.`)) };
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
function escaped(text: string): string {
  return text.replace(/[\\[\]]/g, '\\$&').replace(/[{}]/g, '$&$&');
}
