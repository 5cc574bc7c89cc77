import { ExpectedError } from '../../core/model/errors.js';
import { countBy } from '../../core/model/maps.js';
import { statuses, type StatusCounts } from '../../core/model/status.js';
import { cut, formatFirstFew, formatNumber, pluralize } from '../../core/model/text.js';
import { isStalePass, type NodeView } from '../../decide/view/node-view.js';
import { tallyNodes } from '../../decide/view/tally.js';
import { describeHighlights, type Highlights } from '../../show/analysis/summary.js';
import { toIso } from '../../show/contract/describe.js';
import { formatCorrections } from '../../show/contract/finding-words.js';
import { formatOffenderCounts } from '../../show/contract/offender-words.js';
import { listUnconfirmed } from '../../show/contract/words.js';
import { buildParagraph, buildTable, compose, type Block, type Columns } from '../../show/document/blocks.js';
import { chooseNodes, runRound } from '../session/round.js';
import { openSession } from '../session/session.js';
import type { CommandContext } from './definitions.js';
import { conclude, trips, type ExitCode } from './outcome.js';
import { formatAge, printDocument, printJsonLines } from './output.js';
import { warnOfDefaultNamespace } from './stored-view.js';

export async function run(context: CommandContext<'scan'>): Promise<ExitCode> {
  const { flags, options } = context;
  const session = await openSession(context, options.cacheDir !== undefined);
  if (!session.inventory.known) throw new ExpectedError(session.problems.join('\n'));
  if (session.options.strategy !== 'file' && !(await session.mayScan())) {
    throw new ExpectedError(
      'This account is forbidden to start scans. Use a kubeconfig of the ops profile, or read stored results with "report".',
    );
  }
  const chosen = chooseNodes(session, flags.node, flags.group);
  const { tried, view, problems } = await runRound(session, chosen, flags.ifStale);

  const names = new Set(chosen.map(({ name }) => name));
  const nodes = view.nodes.filter(({ name }) => names.has(name));
  const summary = describeRound(nodes, tried);
  await (flags.json ? printJsonLines([summary]) : printDocument(buildRoundSummary(summary, view.at)));
  const skipped = nodes.filter(({ state }) => state === 'skipped').map(({ name }) => name);
  if (flags.node && skipped.length > 0) problems.push(`Skipped, so not scanned: ${formatFirstFew(skipped)}.`);
  else if (nodes.length === 0 && flags.group) problems.push('No node matches both --node and --group.');
  else if (skipped.length === nodes.length)
    problems.push('No node can be scanned. Check --node-selector and the template.');
  warnOfDefaultNamespace(options, view);
  const fails = nodes.some(({ findings }) => findings.some((finding) => trips(flags.failOn, finding)));
  return conclude(problems, fails);
}

const outcomes = ['failed', 'skipped', 'scanned', 'kept'] as const;

interface NodeOutcome {
  node: string;
  /** `kept`: the node was not scanned now, and what was stored stands. */
  outcome: (typeof outcomes)[number];
  state: NodeView['state'];
  reason?: string;
  message?: string;
  scannedAt?: string;
  counts: StatusCounts;
}

interface RoundJson extends Record<NodeOutcome['outcome'], number>, Highlights {
  failingControls: string[];
  nodes: NodeOutcome[];
}

const maxRows = 50;
const maxLines = 10;

function describeRound(views: readonly NodeView[], tried: ReadonlySet<string>): RoundJson {
  const nodes = views.map((view) => describeOutcome(view, tried));
  const { scanned, failed, skipped, kept } = countBy(outcomes, nodes, ({ outcome }) => outcome);
  const controls = tallyNodes(views).controls();
  const failingControls = controls.filter(({ counts }) => counts.FAIL > 0).map(({ control }) => control.id);
  return { scanned, failed, skipped, kept, failingControls, ...describeHighlights(views), nodes };
}

function describeOutcome(view: NodeView, tried: ReadonlySet<string>): NodeOutcome {
  const { name, state, reason, error, scan, findings } = view;
  const counted = findings.filter((finding) => !isStalePass(view, finding));
  return {
    node: name,
    outcome: state === 'skipped' ? 'skipped' : !tried.has(name) ? 'kept' : error ? 'failed' : 'scanned',
    state,
    reason: reason || error?.reason,
    message: error?.message,
    scannedAt: scan && toIso(scan.at),
    counts: countBy(statuses, counted, ({ status }) => status),
  };
}

function buildRoundSummary(round: RoundJson, now: number): Block[] {
  const { nodes, failingControls: failing, groups, kubelets, offenderCounts, manual } = round;
  const troubleFirst = nodes.toSorted((a, b) => outcomes.indexOf(a.outcome) - outcomes.indexOf(b.outcome));
  const footer = nodes.length > maxRows && `and ${nodes.length - maxRows} more; --json lists all`;
  const columns: Columns<NodeOutcome> = {
    Node: ({ node }) => cut(node, 64),
    State: ({ state, reason }) => (reason ? `${state} (${reason})` : state),
    Age: ({ scannedAt }) => (scannedAt ? formatAge(scannedAt, now) : '-'),
  };
  for (const status of statuses)
    columns[status] = ({ scannedAt, counts }) => (scannedAt ? String(counts[status]) : '-');
  const totals = (['scanned', 'kept', 'failed', 'skipped'] as const)
    .filter((outcome) => round[outcome] > 0)
    .map((outcome) => `${round[outcome]} ${outcome}`);
  const shares = groups
    .toSorted((a, b) => b.failing - a.failing)
    .map(({ name, nodes, failing }) => `${formatNumber(failing)} of ${formatNumber(nodes)} in ${name}`);
  const corrections = formatCorrections(round.corrections);
  const hasOpen = offenderCounts && offenderCounts.FAIL + offenderCounts.WARN > 0;
  return compose(
    buildTable(footer ? troubleFirst.slice(0, maxRows) : nodes, columns, { footer }),
    buildParagraph(
      `${pluralize(nodes.length, 'node')}: ${totals.join(', ') || 'nothing to scan'}.`,
      failing.length > 0 && `FAIL on ${pluralize(failing.length, 'control')}: ${formatFirstFew(failing, 20)}`,
      groups.some(({ failing }) => failing > 0) && `Nodes with a FAIL: ${formatFirstFew(shares, maxLines)}.`,
      ...corrections.slice(0, maxLines),
      corrections.length > maxLines &&
        'The exporter overturned more of kube-bench\'s verdicts. "report" lists them all.',
      offenderCounts &&
        `${formatOffenderCounts(offenderCounts)}${hasOpen ? '; "offenders" says what to change' : ''}.`,
      manual.headline && `${manual.headline}.`,
      kubelets.unconfirmed > 0 && `${kubelets.headline}.`,
      ...listUnconfirmed(kubelets, 3),
    ),
  );
}
