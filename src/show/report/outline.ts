import { cut, plural, printable } from '../../core/model/text.js';
import { describeWaiver } from '../contract/describe.js';
import { excerpt } from './excerpt.js';
import { groupFindings, type FindingGroup, type GroupedControl } from '../analysis/group-findings.js';
import type { Report } from './report.js';
import type { WaiverJson } from '../contract/schemas.js';
import { listed, markFor, notesOn, oddPredicate, totalsOf, utc, worstFirst } from '../contract/words.js';
import { isFinding, legend, type Mark } from '../../core/model/status.js';

type Labelled = readonly [label: string, text: string];

/** What the formats that people read have to say, before any of them lays it out. */
export interface Outline {
  readonly title: string;
  readonly facts: Labelled[];
  readonly odd: string[];
  /** Worst first. */
  readonly controls: GroupedControl[];
  /** Those of them that have a finding, with the groups that have it. */
  readonly findings: GroupedControl[];
  readonly waivers: WaiverJson[];
}

export interface GroupOutline {
  readonly mark: Mark;
  readonly heading: string;
  readonly nodes: string;
  readonly notes: string[];
  readonly evidence: Labelled[];
}

const mostNames = 20;

export async function outlineOf(report: Report): Promise<Outline> {
  const { summary, view, evidence } = report;
  const controls = worstFirst(await groupFindings(view, evidence, { of: isFinding, variants: 5 }));
  return {
    title: `CIS benchmark report${summary.cluster && ` for ${summary.cluster}`}`,
    facts: factsOf(report),
    odd: summary.oddNodes.map((odd) => `${listed(odd.nodes, mostNames)} ${oddPredicate(odd)}`),
    controls,
    findings: controls
      .map((control) => ({
        ...control,
        findings: control.findings.filter((group) => isFinding(markFor(group))),
      }))
      .filter(({ findings }) => findings.length > 0),
    waivers: view.waivers.map(describeWaiver),
  };
}

export function factsOf({ summary, filter }: Report): Labelled[] {
  const { oldestScanAt } = summary.coverage;
  const facts: Labelled[] = [
    ['Cluster', summary.cluster || 'unnamed'],
    ['Generated', utc(summary.generatedAt)],
    ['Oldest scan', oldestScanAt ? utc(oldestScanAt) : 'none'],
    ['Benchmark', summary.benchmarks.join(', ') || 'none'],
    ['Scanner image', summary.scannerImages.join(', ') || 'not recorded'],
    ['Controls', totalsOf(summary.controlCounts) || 'none'],
    ['Coverage', summary.coverage.headline],
  ];
  return filter ? [...facts, ['Limited to', filter]] : facts;
}

export function outlineGroup(group: FindingGroup, longestEvidence = 600): GroupOutline {
  const { nodes, evidence, evidenceOmitted } = group;
  const mark = markFor(group);
  const parts: Labelled[] = evidence
    ? [
        ['Expected', evidence.expected],
        ['Actual', excerpt(evidence, longestEvidence)],
        ['Reason', evidence.reason],
        ['Audit', evidence.audit],
      ]
    : [];
  return {
    mark,
    heading: `${legend[mark].label} on ${plural(nodes.length, 'node')}`,
    nodes: listed({ count: nodes.length, names: nodes }, mostNames),
    notes: [
      ...notesOn(group),
      ...(evidenceOmitted ? ['Their evidence varies; the csv format has all of it'] : []),
    ],
    evidence: parts
      .map(([label, text]): Labelled => [label, cut(printable(text).trim(), longestEvidence)])
      .filter(([, text]) => text !== ''),
  };
}
