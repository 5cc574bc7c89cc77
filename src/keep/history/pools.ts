import { compareControls, controlKey } from '../../core/model/control.js';
import { groupBy } from '../../core/model/group-by.js';
import type { Pool } from '../../core/model/history.js';
import { memoize } from '../../core/model/memoize.js';
import type { ControlRef } from '../../core/model/record.js';
import type { Outcome } from '../../core/model/result.js';
import { refOf } from '../../core/model/same-control.js';
import type { Group } from './group.js';

const controlPlaneTargets = new Set(['master', 'controlplane', 'etcd']);

/** kube-bench tells by what runs on a node, which also holds where no label says it. */
export const roleOf = memoize((outcomes: readonly Outcome[]): Pool['role'] =>
  outcomes.some(({ control }) => controlPlaneTargets.has(control.target)) ? 'control-plane' : 'worker',
);

/** A group's pools, as its nodes now have it. One without nodes keeps what it last had. */
export function poolsOf(group: Group, known: readonly Pool[], now: number): Pool[] {
  const byRole = groupBy(group.members, ({ scan }) => roleOf(scan.outcomes));
  const manned = [...byRole].map(([role, members]): Pool => {
    const earlier = known.find((pool) => pool.role === role);
    const firstAt =
      earlier?.firstAt ?? members.reduce((first, { scan }) => Math.min(first, scan.firstAt), now);
    const alongside = earlier?.alongside ?? group.madeAt(firstAt);
    const lists = new Set(members.map(({ scan }) => scan.outcomes));
    return { group: group.name, role, firstAt, alongside, ...reportedIn(lists) };
  });
  const empty = known.filter(({ role }) => !byRole.has(role)).map((pool) => ({ emptyAt: now, ...pool }));
  return [...manned, ...empty];
}

function reportedIn(lists: Set<readonly Outcome[]>): Pick<Pool, 'passed' | 'others'> {
  const distinct = new Set<Outcome>();
  for (const list of lists) for (const outcome of list) distinct.add(outcome);
  const passed: ControlRef[] = [];
  const others: ControlRef[] = [];
  for (const alike of groupBy(distinct, ({ control }) => controlKey(control)).values()) {
    const passing = alike.find(({ status }) => status === 'PASS');
    (passing ? passed : others).push(refOf(passing ?? alike[0]));
  }
  return { passed: passed.sort(compareControls), others: others.sort(compareControls) };
}
