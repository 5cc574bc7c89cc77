import { lookUpWaivers } from '../../collect/schedule/reconcile-history.js';
import type { Context } from '../../core/config/context.js';
import { ExpectedError, UsageError } from '../../core/model/errors.js';
import { createBareNode } from '../../core/model/node.js';
import type { Scan } from '../../core/model/record.js';
import { formatFirstFew } from '../../core/model/text.js';
import { viewChange } from '../../decide/view/changes.js';
import type { Policy } from '../../decide/view/policy.js';
import { listDifferences, listIncomparable, pairScans, type Pair } from '../../keep/history/differences.js';
import { describeChange } from '../../show/contract/describe.js';
import { buildDiff } from '../../show/report/changes.js';
import { openSession } from '../session/session.js';
import type { CommandContext } from './definitions.js';
import { conclude, printWarning, type ExitCode } from './outcome.js';
import { printDocument, printJsonLines } from './output.js';

export async function run(context: CommandContext<'diff'>): Promise<ExitCode> {
  const { failOn, json } = context.flags;
  const [oldPath = '', newPath = ''] = context.args;
  if (oldPath === '-' && newPath === '-')
    throw new UsageError('Only one of the two outputs can be standard input.');
  const before = await readScans(context, oldPath);
  const { scans, policy } = await readScans(context, newPath);

  const { pairs, problems } = pairScans(before.scans, scans);
  const differences = pairs.flatMap((pair) => {
    const waivers = lookUpWaivers({ policy: () => policy }, createBareNode(pair.node));
    return listDifferences(pair, waivers).map((change) => ({ pair, change: viewChange(change, policy) }));
  });
  const changes = differences.map(({ pair, change }) => describeChange(pair.node, change));
  if (json) await printJsonLines(changes);
  else if (pairs.length > 0) await printDocument(buildDiff(changes, pairs.length));
  const incomparable = listIncomparable(differences);
  if (failOn) problems.push(...incomparable);
  else incomparable.forEach(printWarning);
  warnOfUnconfirmed(pairs);

  const hasRegressed = changes.some(({ kind, to }) => kind === 'regressed' && to !== 'WAIVED');
  return conclude(problems, failOn !== undefined && hasRegressed);
}

/** An image that opens its kubelet in a drop-in makes no difference to kube-bench. */
function warnOfUnconfirmed(pairs: readonly Pair[]): void {
  const nodes = pairs
    .filter(
      ({ before, after }) =>
        [before, after].every(({ answers }) => answers?.kubelet !== 'confirmed') &&
        after.outcomes.some(({ control }) => control.target === 'node'),
    )
    .map(({ node }) => node);
  if (nodes.length === 0) return;
  printWarning(
    `${formatFirstFew(nodes)}: the kubelet's settings are unconfirmed, so a change in them may not show. Add its /configz reply to both outputs.`,
  );
}

/** An output that cannot be read whole is no ground for a comparison. */
async function readScans(
  context: Context,
  path: string,
): Promise<{ scans: Map<string, Scan>; policy: Policy }> {
  const options = { ...context.options, strategy: 'file' as const, input: [path] };
  const { store, problems, policy } = await openSession({ ...context, options });
  if (problems.length > 0) throw new ExpectedError(problems.join('\n').replace(' Check --input.', ''));
  const scans = [...store.records].flatMap(([node, { scan }]) => (scan ? [[node, scan] as const] : []));
  return { scans: new Map(scans), policy: policy() };
}
