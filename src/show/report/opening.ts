// The three sections that a report opens with, for a reader who stops there.
import { buildControlKey } from '../../core/model/control.js';
import { countBy, groupBy } from '../../core/model/maps.js';
import { productName } from '../../core/model/names.js';
import { clusterNodeName } from '../../core/model/node.js';
import { severities, type Severity } from '../../core/model/offender.js';
import { cut, formatFirstFew, formatNumber, pluralize, toOneLine } from '../../core/model/text.js';
import type { ChangeView } from '../../decide/view/changes.js';
import { isOpen } from '../../decide/view/offenders.js';
import type { NodeChange } from '../../decide/view/past.js';
import type { ControlView } from '../../decide/view/tally.js';
import { findListStart, listChanges } from '../analysis/changes.js';
import type { GroupedControl } from '../analysis/group-findings.js';
import { describeControl, formatDay } from '../contract/describe.js';
import { formatShares } from '../contract/finding-words.js';
import { nameOffender } from '../contract/offender-words.js';
import {
  formatGap,
  formatListStart,
  formatNodes,
  getMark,
  listUnconfirmed,
  toReference,
} from '../contract/words.js';
import {
  buildList,
  buildParagraph,
  buildSection,
  buildTable,
  type Block,
  type Columns,
  type Text,
  type Tone,
} from '../document/blocks.js';
import { findControlSeverity, isOpenFailure, maxNames } from './finding.js';
import type { Report } from './report.js';

const maxRows = 10;
const week = 7 * 24 * 3_600_000;

const severityTones: Record<Severity, Tone> = { high: 'failing', medium: 'warning', low: 'neutral' };

/** `controls` are the most urgent first. No `high` one is left out. */
export function buildPriorities(controls: readonly GroupedControl[]): Block | undefined {
  const failing = controls.filter(({ findings }) => findings.some(isOpenFailure));
  const shown = failing.filter(
    (control, index) => index < maxRows || findControlSeverity(control) === 'high',
  );
  const rest = countBy(severities, failing.slice(shown.length), findControlSeverity);
  const words = severities.flatMap((one) => (rest[one] > 0 ? `${formatNumber(rest[one])} ${one}` : []));
  const footer =
    words.length > 0 && `The findings have the other failures and warnings: ${words.join(', ')}.`;
  return buildSection('What to fix first', buildTable(shown, priorityColumns, { overflow: 'stack', footer }));
}

const priorityColumns: Columns<GroupedControl> = {
  Severity: (one) => ({ text: findControlSeverity(one), tone: severityTones[findControlSeverity(one)] }),
  Control: (control) => ({
    text: nameControl(control.control, control.title),
    note: control.counts.FAIL > 0 ? undefined : 'a warning, since it is not scored',
    link: toReference(control),
  }),
  Where: formatPlace,
  Since: ({ findings }) => {
    const days = findings
      .filter(isOpenFailure)
      .flatMap(({ failingSince }) => failingSince?.slice(0, 10) ?? []);
    return days.sort()[0] ?? '';
  },
  Fix: ({ fix, remediation }) => fix ?? cut(toOneLine(remediation), 160),
};

function formatPlace({ findings, groups }: GroupedControl): Text {
  const open = findings.filter(isOpenFailure);
  const offenders = open.flatMap((group) => group.offenders ?? []).filter(isOpen);
  const count = open.reduce((sum, { offenderCounts: all }) => sum + (all ? all.FAIL + all.WARN : 0), 0);
  if (count > 0)
    return offenders.length > 0
      ? formatNodes({ count, names: offenders.slice(0, 2).map(nameOffender) })
      : pluralize(count, 'object');
  const nodes = open.flatMap((group) => group.nodes);
  const isGrouped = groups.some(({ name }) => name !== '');
  if (nodes.length <= 2 || !isGrouped) return formatFirstFew(nodes.map(nameNode), 2);
  return {
    text: pluralize(nodes.length, 'node'),
    note: formatShares(groups, open[0]?.status ?? 'FAIL', false),
  };
}

const changeLabels = {
  regressed: 'failing',
  'new offender': 'failing',
  'worse offender': 'failing',
  fixed: 'passing',
  'offender gone': 'passing',
} satisfies Record<string, Tone>;
type ChangeLabel = keyof typeof changeLabels;

/** Of a control on one node, or of one offender, only the last change counts: a regression that was fixed is a fix. */
export async function buildWeek({ scope, asked }: Report): Promise<Block | undefined> {
  const since = scope.at - week;
  const changes = await listChanges(scope, { ...asked, since });
  const start = findListStart(scope, { ...asked, since });
  const bySubject = groupBy(changes, (one) => `${toControlKey(one)} ${nameSubject(one)}`);
  const latest = [...bySubject.values()].map(([first]) => first);
  const byLabel = groupBy(latest, (one) => `${toControlKey(one)} ${labelChange(one.change)}`);
  const rows = [...byLabel.values()].flatMap((alike) => {
    const { change } = alike[0];
    const label = labelChange(change);
    return label && change.kind !== 'benchmark' ? { label, change, alike } : [];
  });
  const order = Object.keys(changeLabels);
  const shown = rows.sort((a, b) => order.indexOf(a.label) - order.indexOf(b.label)).slice(0, maxRows);
  const left = changes.length - shown.reduce((sum, { alike }) => sum + alike.length, 0);
  const table = buildTable(
    shown,
    {
      Change: ({ label }) => ({ text: label, tone: changeLabels[label] }),
      Control: ({ change: { control } }) => nameControl(control.id, control.title),
      Where: ({ alike }) => formatFirstFew(alike.map(nameSubject), 2),
      When: ({ change }) => formatDay(change.at),
    },
    { overflow: 'stack' },
  );
  return buildSection(
    'What changed this week',
    table,
    buildParagraph(
      !table && `No regression, fix or new offender is on record since ${formatDay(since)}.`,
      left > 0 && `"${productName} changes" lists ${pluralize(left, 'other change')}.`,
      start && formatListStart(start),
    ),
  );
}

function labelChange({ kind, from, to }: ChangeView): ChangeLabel | undefined {
  if (kind === 'mended') return 'fixed';
  if (to === 'WAIVED' || kind === 'benchmark' || kind === 'changed') return undefined;
  if (kind === 'regressed') return kind;
  return to === 'ABSENT' ? 'offender gone' : from === 'ABSENT' ? 'new offender' : 'worse offender';
}

function toControlKey({ change }: NodeChange): string {
  return change.kind === 'benchmark' ? '' : buildControlKey(change.control);
}

function nameSubject({ node, group, change }: NodeChange): string {
  return change.kind === 'offender' ? nameOffender(change.offender) : nameNode(node) || `node group ${group}`;
}

/** A title's last word says how CIS expects it to be checked, which would puzzle this reader. */
function nameControl(id: string, title: string): string {
  return `${id} ${title.replace(/ \((?:Automated|Manual|(?:Not )?Scored)\)$/i, '')}`;
}

function nameNode(name: string): string {
  return name === clusterNodeName ? 'the cluster' : name;
}

/** Of all that the verdict is about, whichever statuses are listed. */
export function buildUncovered(
  { scope, summary }: Report,
  listed: readonly GroupedControl[],
): Block | undefined {
  const { coverage, kubelets } = summary;
  const formatControls = (words: string, isOne: (control: ControlView) => boolean): string[] => {
    const ids = scope.controls.filter(isOne).map(({ control }) => control.id);
    return ids.length > 0
      ? [`${pluralize(ids.length, 'control')} ${words}: ${formatFirstFew(ids, maxNames)}.`]
      : [];
  };
  // A control with a partial rule is manual only while it has no offender. Its reason says what was looked at.
  const partial = listed.flatMap(({ control, findings }) =>
    findings.flatMap((group) =>
      getMark(group) === 'MANUAL' && group.evidence
        ? `${control}: No offender. ${group.evidence.reason}`
        : [],
    ),
  );
  const lines = [
    ...formatControls('could not be checked everywhere', (one) => one.counts.ERROR + one.unrunWarnings > 0),
    ...formatControls('must be checked by a person', (one) => one.manualWarnings > 0),
    ...partial,
    ...formatControls(
      'counted as skipped or not applicable',
      (one) => getMark(describeControl(one)) === 'INFO',
    ),
    ...listUnconfirmed(kubelets, maxNames),
  ];
  const gaps = buildTable(
    coverage.gaps,
    { State: formatGap, Nodes: ({ nodes }) => formatNodes(nodes), Message: ({ message }) => message },
    { overflow: 'stack' },
  );
  const nodes = coverage.whole ? 'Every node that can be scanned has a fresh result' : coverage.headline;
  return buildSection('What is not covered', buildParagraph(`${nodes}.`), gaps, buildList(lines));
}
