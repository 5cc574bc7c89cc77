import { chooseTtl } from '../../collect/schedule/due.js';
import * as value from '../../core/config/values.js';
import { isFuture } from '../../core/model/clock.js';
import { isClusterTarget } from '../../core/model/control.js';
import { UsageError } from '../../core/model/errors.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { Finding } from '../../decide/view/finding.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { matchesNode, narrowView, refuseUnmatched } from '../../show/analysis/filter.js';
import { formatOffender } from '../../show/contract/offender-words.js';
import type { Block } from '../../show/document/blocks.js';
import { listVerdicts, type ControlVerdict } from '../../show/report/control-verdicts.js';
import { chooseNodes, runRound, type Round } from '../session/round.js';
import { openSession, type Session } from '../session/session.js';
import type { CommandContext } from './definitions.js';
import { conclude, trips, type ExitCode } from './outcome.js';
import { formatAge, printDocument, printJsonLines } from './output.js';
import { warnOfDefaultNamespace } from './stored-view.js';

export async function run(context: CommandContext<'status'>): Promise<ExitCode> {
  const { group, ...flags } = context.flags;
  const ids = [...new Set(value.list.parse(context.args))];
  if (ids.length === 0) throw new UsageError('No control is named. Give at least one id, such as 4.2.1.');
  const session = await openSession(context);
  const before = session.view();
  refuseUnmatched(before, { group });
  const scans = !flags.cached && (await session.mayScan());
  const { view: whole, problems } = await (scans
    ? scanControls(ids, group, session)
    : runRound(session, [], true));
  const view = await narrowView(whole, { group });
  // Judged as of the question: a long round must not outdate the results that were fresh when it began.
  const isYoung = (node: NodeView): boolean => {
    const at = node.scan?.at ?? 0;
    return before.at - at < chooseTtl(node, session.options) && !isFuture(at, view.at);
  };
  // What the objects decided goes stale with their watches, however young the scan is.
  const isCurrent = (node: NodeView, { decidedBy }: Finding): boolean =>
    (!scans || isYoung(node)) && (node.state === 'fresh' || (scans && decidedBy !== 'objects'));
  const verdicts = await listVerdicts(ids, {
    view,
    evidence: session.store.evidence,
    source: `${session.store.description}${group ? ` for group ${group.join(', ')}` : ''}`,
    isCurrent,
  });

  if (flags.json) await printJsonLines(verdicts);
  else await printDocument(verdicts.map((verdict) => buildVerdict(verdict, view.at)));
  warnOfDefaultNamespace(context.options, whole);

  // Not by the verdicts alone: there, WARN also stands for what is waived.
  const findings = view.nodes.flatMap((node) =>
    node.findings.filter(({ control }) => ids.includes(control.id)),
  );
  const outcomes = [...findings, ...verdicts.filter(({ status }) => status === 'ERROR')];
  const fails = outcomes.some((outcome) => trips(flags.failOn, outcome));
  return conclude(problems, fails);
}

/** `_cluster` may take hours, so it is scanned only where the answer may be there. */
async function scanControls(
  ids: readonly string[],
  group: string[] | undefined,
  session: Session,
): Promise<Omit<Round, 'tried'>> {
  const all = chooseNodes(session).filter((node) => matchesNode({ group }, node));
  const cluster = all.filter(({ name }) => name === clusterNodeName);
  const nodes = all.filter(({ name }) => name !== clusterNodeName);
  const first = await runRound(session, nodes, true);
  const isAboutNodes = ids.every((id) => {
    const found = first.view.controls.filter(({ control }) => control.id === id);
    return found.length > 0 && !found.some(({ control }) => isClusterTarget(control.target));
  });
  if (cluster.length === 0 || isAboutNodes) return first;
  const { view, problems } = await runRound(session, cluster, true);
  return { view, problems: [...new Set([...first.problems, ...problems])] };
}

function buildVerdict(verdict: ControlVerdict, now: number): Block {
  const { control, status, comment, benchmark, target, title, scannedAt } = verdict;
  const { groups = [], notes = [], offenders = [] } = verdict;
  const about = scannedAt ? `${title} [${benchmark}, ${target}, up to ${formatAge(scannedAt, now)} old]` : '';
  const items = [...groups, ...comment.split('\n'), ...notes, ...offenders.map(formatOffender)];
  return { kind: 'section', heading: `${control} ${status} ${about}`, blocks: [{ kind: 'list', items }] };
}
