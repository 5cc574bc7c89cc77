import { hash } from 'node:crypto';
import type { AwsSecurityFinding, ComplianceStatus, SeverityLabel } from '@aws-sdk/client-securityhub';
import { buildControlKey } from '../../../core/model/control.js';
import { groupBy, memoize } from '../../../core/model/maps.js';
import { productName } from '../../../core/model/names.js';
import { clusterNodeName, type ScanNode } from '../../../core/model/node.js';
import { formatObject, type OffenderId, type Severity } from '../../../core/model/offender.js';
import type { ControlRef } from '../../../core/model/record.js';
import { toControlRef } from '../../../core/model/same-control.js';
import { compareMarks, isFinding, legend, toStatus, type Mark } from '../../../core/model/status.js';
import { cut, formatFirstFew, toOneLine } from '../../../core/model/text.js';
import { catchUpEpisodes } from '../../../decide/episodes/groups.js';
import { findRule } from '../../../decide/rules/rules.js';
import type { Finding } from '../../../decide/view/finding.js';
import type { NodeView } from '../../../decide/view/node-view.js';
import { isUncovered } from '../../analysis/coverage.js';
import { describeOffenders } from '../../analysis/offenders.js';
import { describeFinding, describeId, findSeverity, getFindingMark, toIso } from '../../contract/describe.js';
import { formatWaiver, listNotes } from '../../contract/finding-words.js';
import { formatOffense, nameOffender } from '../../contract/offender-words.js';
import { formatGap, toReference } from '../../contract/words.js';
import { cutExcerpt } from '../excerpt.js';
import type { Report } from '../report.js';

/** One check of one resource, before it takes Security Hub's shape. */
interface Check {
  /** Below the cluster: a node, a node group or an object. */
  readonly path: readonly string[];
  readonly generator: string;
  readonly title: string;
  readonly mark: Mark;
  readonly severity: Severity;
  readonly sentences: readonly (string | undefined)[];
  readonly fix?: string;
  readonly failingSince?: string | undefined;
  readonly scan?: NodeView['scan'];
  readonly fields?: Record<string, string | undefined>;
}

/** A finding leaves the open ones by being archived: its provider may not set its workflow status. */
const states: Record<Mark, [compliance: ComplianceStatus, isOpen: boolean]> = {
  FAIL: ['FAILED', true],
  WARN: ['FAILED', true],
  ERROR: ['WARNING', true],
  UNRUN: ['WARNING', true],
  STALE: ['WARNING', true],
  MANUAL: ['WARNING', true],
  WAIVED: ['FAILED', false],
  INFO: ['NOT_AVAILABLE', false],
  PASS: ['PASSED', false],
};

const coverage = { generator: 'coverage', title: 'Every node has a fresh result' };

const partitions = {
  'cn-': 'aws-cn',
  'us-gov-': 'aws-us-gov',
  'eusc-': 'aws-eusc',
  'us-iso-': 'aws-iso',
  'us-isob-': 'aws-iso-b',
};

/** The request of BatchImportFindings, with a line for each finding. */
export async function* write(report: Report): AsyncIterable<string> {
  if (!report.view.cluster)
    report.warn?.(
      'The cluster has no name, so its findings may replace those of another. Add --cluster-name.',
    );
  yield '{"Findings":[';
  const isAsked = ({ generator, mark }: Check): boolean =>
    generator === coverage.generator || (report.asked.status?.includes(toStatus(mark)) ?? true);
  let count = 0;
  for await (const check of listChecks(report))
    if (isAsked(check)) yield `${count++ > 0 ? ',' : ''}\n${JSON.stringify(buildFinding(check, report))}`;
  yield '\n]}\n';
}

async function* listChecks(report: Report): AsyncIterable<Check> {
  const toKey = ({ path, generator }: Check): string => `${path.join('/')} ${generator}`;
  const listed = new Set<string>();
  for await (const check of listCurrent(report)) {
    listed.add(toKey(check));
    yield check;
  }
  for (const check of listDeparted(report)) {
    if (!listed.has(toKey(check))) yield check;
    listed.add(toKey(check));
  }
}

/** Closes the findings of what has gone, as not available: nothing says that they were fixed. */
function* listDeparted(report: Report): Iterable<Check> {
  const { scope, isNarrowed } = report;
  const { source } = scope.past;
  // In a narrowed report, what is not listed need not be gone.
  if (!source || !scope.nodesKnown || isNarrowed) return;
  const unscanned = scope.nodes.filter(({ state }) => state === 'unscanned');
  const awaited = new Set(unscanned.map(({ node }) => findPath(node, report).join('/')));
  const present = new Set(scope.nodes.map(({ name }) => name));
  const unretired = [...source.records.values()]
    .filter(({ node }) => !present.has(node))
    .map(({ node, group = '', scan }) => ({ node, group, controls: scan?.outcomes.map(toControlRef) ?? [] }));
  for (const { node, group, controls } of [...unretired, ...(source.history.departures ?? [])]) {
    const path = findPath({ name: node, group }, report);
    if (awaited.has(path.join('/'))) continue;
    const sentences = [`${node} was deleted, or does not report this control`];
    const closed = { path, mark: 'INFO', severity: 'low', sentences } as const;
    for (const subject of [coverage, ...controls.map(describeSubject)]) yield { ...closed, ...subject };
    // An offender's episode goes on under the next benchmark, by its rule.
    for (const { offender, control } of node === clusterNodeName ? catchUpEpisodes(scope) : [])
      for (const past of controls.filter(({ rule }) => rule && rule === control.rule))
        if (offender) yield { ...closed, ...describeSubject(past), path: findOffenderPath(offender) };
  }
}

function findOffenderPath(offender: OffenderId): string[] {
  return ['objects', offender.namespace, formatObject(offender), offender.subject].filter(Boolean);
}

function findPath({ name, group }: Pick<ScanNode, 'name' | 'group'>, { perGroup }: Report): string[] {
  if (name === clusterNodeName) return ['cluster-wide'];
  return perGroup ? ['groups', group || '_none'] : ['nodes', name];
}

function describeSubject(control: ControlRef): Pick<Check, 'generator' | 'title'> {
  return { generator: toReference(describeId(control)), title: `${control.id} ${control.title}` };
}

async function* listCurrent(report: Report): AsyncIterable<Check> {
  const { scope, summary, isNarrowed } = report;
  // A part of the cluster that is covered must not close the finding of the whole.
  const { whole, headline } = summary.coverage;
  if (!whole || !isNarrowed) yield buildCoverageCheck([], whole ? [] : [headline]);
  for (const members of groupBy(scope.nodes, ({ node }) => findPath(node, report).join('/')).values()) {
    const path = findPath(members[0].node, report);
    const gaps = members.filter(isUncovered).map((node) => `${node.name} is ${formatGap(node)}`);
    if (members.some(({ state }) => state !== 'skipped')) yield buildCoverageCheck(path, gaps);
    const open = memoize((node: NodeView) => report.evidence(node));
    const isPartlyUnknown = members.some(({ state }) => state === 'unscanned');
    const results = members.flatMap((node) =>
      node.findings.map((finding) => ({ node, finding, mark: getFindingMark(node, finding) })),
    );
    for (const all of groupBy(results, ({ finding }) => buildControlKey(finding.control)).values()) {
      // A waiver archives a finding, so whatever is still open on another node of the group comes before it.
      const [worst = all[0]] = all.sort(
        (a, b) => Number(states[b.mark][1]) - Number(states[a.mark][1]) || compareMarks(a.mark, b.mark),
      );
      const { node, finding } = worst;
      const mark = isPartlyUnknown && worst.mark === 'PASS' ? 'STALE' : worst.mark;
      const names = all.filter((one) => one.mark === worst.mark).map((one) => one.node.name);
      const evidence = isFinding(mark) ? (await open(node))(finding.control) : undefined;
      const described = describeFinding(node, finding);
      const check: Check = {
        path,
        ...describeSubject(finding.control),
        mark,
        severity: findSeverity(finding.rule, mark),
        sentences: [
          `${legend[worst.mark].label} on ${formatFirstFew(names)}`,
          mark === worst.mark ? undefined : formatFirstFew(gaps),
          evidence?.expected && `Expected: ${cut(evidence.expected, 200)}`,
          evidence?.actual && `Actual: ${cutExcerpt(evidence, 300)}`,
          ...listNotes(described, names.length > 1 ? [] : undefined),
        ],
        fix: findRule(finding.rule)?.fix ?? finding.control.remediation,
        failingSince: described.failingSince,
        scan: node.scan,
        fields: { rule: finding.rule, group: node.node.group, decidedBy: described.decidedBy },
      };
      yield* [check, ...listOffenderChecks(check, node, finding)];
    }
  }
}

function buildCoverageCheck(path: string[], gaps: string[]): Check {
  return {
    path,
    ...coverage,
    mark: gaps.length > 0 ? 'ERROR' : 'PASS',
    severity: 'medium',
    sentences: [formatFirstFew(gaps, 10) || 'The results are fresh'],
    fix: `Run ${productName} doctor to learn why scans fail.`,
  };
}

/** An offender's finding is closed by the change that says that it has gone. */
function listOffenderChecks(parent: Check, node: NodeView, finding: Finding): Check[] {
  if (!finding.offenders) return [];
  const checks = new Map<string, Check>();
  const set = (offender: OffenderId & { severity: Severity }, more: Partial<Check>): void => {
    const path = findOffenderPath(offender);
    checks.set(path.join('/'), { ...parent, path, severity: offender.severity, ...more });
  };
  const changes = node.changes
    .filter((change) => change.kind === 'offender')
    .filter(({ control }) => buildControlKey(control) === buildControlKey(finding.control));
  for (const [name, { offender, to }] of new Map(changes.map((one) => [nameOffender(one.offender), one])))
    if (to === 'ABSENT')
      set(offender, { mark: 'PASS', sentences: [`${name} was fixed or deleted`], failingSince: undefined });
  for (const offender of describeOffenders(finding).offenders) {
    const { status, waiver, firstSeen } = offender;
    const sentences = [formatOffense(offender), waiver && `It is ${formatWaiver(waiver)}`];
    if (status !== 'EXPECTED') set(offender, { mark: status, sentences, failingSince: firstSeen });
  }
  return [...checks.values()];
}

function buildFinding(check: Check, { view, aws }: Report): AwsSecurityFinding {
  const { path, generator, mark, scan, failingSince } = check;
  const { account, region } = aws as NonNullable<typeof aws>;
  const [, partition = 'aws'] = Object.entries(partitions).find(([start]) => region.startsWith(start)) ?? [];
  const resource = [view.cluster || 'cluster', ...path].join('/');
  const [compliance, isOpen] = states[mark];
  const label = isFinding(mark) || mark === 'STALE' ? check.severity.toUpperCase() : 'INFORMATIONAL';
  const rating = {
    Severity: { Label: label as SeverityLabel },
    Types: ['Software and Configuration Checks/Industry and Regulatory Standards/CIS Kubernetes Benchmark'],
  };
  const fields = Object.entries({ cluster: view.cluster, status: toStatus(mark), ...check.fields });
  const fix = toOneLine(check.fix ?? '');
  return {
    SchemaVersion: '2018-10-08',
    Id: toIdentifier(`${productName}/${resource}/${generator}`),
    ProductArn: `arn:${partition}:securityhub:${region}:${account}:product/${account}/default`,
    ProductName: productName,
    GeneratorId: toIdentifier(`${productName}/${generator}`),
    AwsAccountId: account,
    CreatedAt: toIso(scan?.firstAt ?? view.at),
    UpdatedAt: toIso(view.at),
    FirstObservedAt: failingSince,
    LastObservedAt: scan && toIso(scan.at),
    Title: cut(toOneLine(check.title), 256),
    Description: cut(toOneLine(check.sentences.filter(Boolean).join('. ')), 1024),
    // A first import reads these two at the top, and a later one in the provider's own fields.
    ...rating,
    FindingProviderFields: rating,
    Remediation: fix ? { Recommendation: { Text: cut(fix, 512) } } : undefined,
    ProductFields: Object.fromEntries(
      fields.flatMap(([key, text]) => (text ? [[`${productName}/${key}`, cut(toOneLine(text), 1024)]] : [])),
    ),
    Resources: [{ Type: 'Other', Id: toIdentifier(resource) }],
    Compliance: { Status: compliance },
    RecordState: isOpen ? 'ACTIVE' : 'ARCHIVED',
  };
}

/** At most 512 characters, and distinct for distinct texts. */
function toIdentifier(text: string): string {
  if (text.length <= 512 && text === toOneLine(text)) return text;
  return `${cut(toOneLine(text), 479)}#${hash('sha256', text).slice(0, 32)}`;
}
