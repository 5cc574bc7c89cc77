import { clusterTemplateName } from '../../core/model/names.js';
import { objectOf, ownObjectsAnnotation } from '../../core/model/offender.js';
import { pacer } from '../../core/model/pace.js';
import type { ClusterObjects } from '../../decide/verdicts/objects/cluster-objects.js';
import { findOffenders } from '../../decide/verdicts/objects/find-offenders.js';
import type { Found, Look } from '../../decide/verdicts/objects/found.js';
import { workloadKey } from '../../decide/verdicts/objects/workload-offenders.js';
import type { Template } from '../cluster/template.js';

export interface Installation {
  readonly cronjob: string;
  readonly clusterTemplate: Template;
}

export async function lookAt(
  objects: Omit<ClusterObjects, 'isOwn'>,
  installation: Installation,
  times: Pick<Look, 'at' | 'previousAt'>,
): Promise<Look> {
  const pace = pacer();
  const offenders: Found[] = [];
  for (const offender of findOffenders({ ...objects, isOwn: ownedBy(installation) })) {
    if (offenders.push(offender) % 256 === 0) await pace();
  }
  return {
    ...times,
    offenders,
    withPods: new Set(objects.pods.map(workloadKey)),
    controllers: new Set(objects.controllers.map(workloadKey)),
  };
}

/** Whoever may edit the template may run anything on any node, so its word is as good as any. */
function ownedBy({ cronjob, clusterTemplate }: Installation): ClusterObjects['isOwn'] {
  const own = new Set([
    `Namespace/${clusterTemplate.namespace}`,
    `CronJob/${cronjob}`,
    `CronJob/${clusterTemplateName(cronjob)}`,
    ...(clusterTemplate.metadata.annotations?.[ownObjectsAnnotation]?.split(',') ?? []),
  ]);
  return (object) => object.namespace === clusterTemplate.namespace && own.has(objectOf(object));
}
