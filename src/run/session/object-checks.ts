import pMap from 'p-map';
import type { Template } from '../../collect/cluster/template.js';
import { watchedKinds } from '../../collect/objects/kinds.js';
import { ObjectReader } from '../../collect/objects/read-objects.js';
import { lookUpWaivers } from '../../collect/schedule/reconcile-history.js';
import type { Options } from '../../core/config/options.js';
import { KubeError, type Collection } from '../../core/kube/api.js';
import { productName } from '../../core/model/names.js';
import { clusterNodeName, createBareNode } from '../../core/model/node.js';
import type { Evaluation } from '../../decide/verdicts/objects/violation.js';
import {
  applyChecks,
  differences,
  findDifference,
  retireChecks,
  updateChecks,
  type Difference,
} from '../../keep/history/objects.js';
import type { Transition } from '../../keep/store/store.js';
import { mayUse } from '../doctor/checks/access.js';
import type { ClusterContext, ClusterResults, OpenResults } from './open-results.js';

/** Lists the objects once, and stores what they show. Returns the problems. A shared store's checks are its daemon's to end. */
export async function checkObjectsOnce(context: ClusterContext, results: ClusterResults): Promise<string[]> {
  const { api, options } = context;
  const { clusterTemplate } = results.inventory;
  if (!clusterTemplate) return [];
  try {
    const isOff = options.objectChecks === 'off';
    const refusal = isOff ? undefined : await findMissingRight(context, ['list']);
    if (refusal && reliesOnObjects(options, clusterTemplate)) return [refusal];
    if (isOff || refusal) {
      if (!context.anchor) await endChecks(results);
      return [];
    }
    const at = api.now();
    const objects = await new ObjectReader(context, results.inventory).listOnce();
    await storeEvaluation(results, { ...objects.evaluate(), at }, 'time');
    return [];
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return [error.message];
  }
}

/** Writes only a difference of at least `minDifference`. False where the store has a later evaluation. */
export async function storeEvaluation(
  results: OpenResults,
  evaluation: Evaluation,
  minDifference: Difference,
): Promise<boolean> {
  const known = results.store.records.get(clusterNodeName);
  const waivers = lookUpWaivers(results, createBareNode(clusterNodeName));
  const next = updateChecks(known, evaluation, waivers);
  if (!next) return false;
  if (differences.indexOf(findDifference(known?.objects, next)) < differences.indexOf(minDifference))
    return true;
  const apply =
    (share: number): Transition =>
    (record, evidence) => {
      const isAsKnown = share === 1 && record?.objects?.at === known?.objects?.at;
      const objects = isAsKnown ? next : updateChecks(record, evaluation, waivers, share);
      return objects && applyChecks(record, objects, evidence(), waivers);
    };
  // Long names and paths that do not compress must not keep the whole record from being stored.
  await results.store.update(clusterNodeName, apply(1), apply(0.1));
  return (results.store.records.get(clusterNodeName)?.objects?.at ?? 0) <= next.at;
}

/** True where there were checks to end. */
export async function endChecks({ store }: OpenResults): Promise<boolean> {
  const objects = store.records.get(clusterNodeName)?.objects;
  if (objects) await store.update(clusterNodeName, retireChecks);
  return objects !== undefined;
}

/** With a template that leaves controls to us, kube-bench's verdicts are not there to fall back on. */
export function reliesOnObjects({ objectChecks }: Options, template: Template): boolean {
  return objectChecks === 'on' || template.leavesToObjects;
}

/** Says which right the account lacks, if any. An account that has none costs just one review. */
export async function findMissingRight(
  context: ClusterContext,
  verbs: string[],
): Promise<string | undefined> {
  const [first, ...others] = Object.values<Collection>(watchedKinds).flatMap((kind) =>
    verbs.map((verb) => async () => {
      if (await mayUse(context, verb, kind)) return undefined;
      const where = kind.namespace ? `in namespace "${kind.namespace}"` : 'in all namespaces';
      return `The policy controls cannot be decided from objects: the account may not ${verb} ${kind.plural} ${where}. "${productName} doctor" lists the rights to grant.`;
    }),
  );
  // Each review that is under way needs a connection, whose handshake costs more than the review.
  return (await first?.()) ?? (await pMap(others, (ask) => ask(), { concurrency: 3 })).find(Boolean);
}
