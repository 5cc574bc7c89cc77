import { checkOf } from '../../core/model/control.js';
import type { Episode } from '../../core/model/history.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { OffenderId } from '../../core/model/offender.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { iso } from '../contract/describe.js';
import type { ChangeFilter } from './changes.js';
import { matchesControl, matchesNode } from './filter.js';

export interface EpisodeJson {
  state: 'open' | 'waived' | 'mended' | 'unmeasured';
  /** Empty for an offender, and for the nodes that are in no group. */
  group: string;
  offender?: OffenderId;
  benchmark: string;
  target: string;
  control: string;
  title: string;
  check: 'manual' | 'automated';
  regressed: boolean;
  openedAt: string;
  waiver?: string;
  waivedAt?: string;
  closedAt?: string;
}

type Found = Pick<Episode, 'group' | 'control' | 'openedAt' | 'regressed' | 'closed'> & {
  readonly offender?: OffenderId;
  readonly waived?: { readonly waiver: string; readonly at?: number } | undefined;
};

/** Those that were open at some time since `since`. The latest to open comes first. */
export function listEpisodes(view: ClusterView, filter: Omit<ChangeFilter, 'node' | 'kind'>): EpisodeJson[] {
  const cluster = view.nodes.find(({ name }) => name === clusterNodeName);
  return [...view.past.episodes, ...(cluster ? offenderEpisodes(cluster) : [])]
    .filter(({ closed }) => (closed?.at ?? Infinity) >= filter.since)
    .filter(
      ({ group, control }) => matchesNode(filter, { name: '', group }) && matchesControl(filter, control),
    )
    .sort((a, b) => b.openedAt - a.openedAt)
    .map(describeEpisode);
}

/** An offender carries its own beginning, so `_cluster`'s record is all the history that it needs. */
function offenderEpisodes({ findings, changes }: NodeView): Found[] {
  const open = findings.flatMap(({ control, offenders }) =>
    [...(offenders?.present ?? []), ...(offenders?.idle ?? [])]
      .filter(({ expected }) => !expected)
      .map((offender): Found => {
        const waived = offender.waiver && { waiver: offender.waiver.id };
        return { group: '', control, offender, openedAt: offender.firstSeen, waived };
      }),
  );
  const closed = changes.flatMap((change): Found[] => {
    if (change.kind !== 'offender' || change.to !== 'ABSENT') return [];
    const { control, offender, at, waiver } = change;
    const waived = waiver === undefined ? undefined : { waiver };
    return [
      { group: '', control, offender, openedAt: offender.firstSeen, waived, closed: { at, as: 'mended' } },
    ];
  });
  return [...open, ...closed];
}

function describeEpisode({
  group,
  offender,
  control,
  openedAt,
  regressed,
  waived,
  closed,
}: Found): EpisodeJson {
  return {
    state: closed ? (closed.as === 'replaced' ? 'mended' : closed.as) : waived ? 'waived' : 'open',
    group,
    offender: offender && {
      namespace: offender.namespace,
      kind: offender.kind,
      name: offender.name,
      subject: offender.subject,
    },
    benchmark: control.benchmark,
    target: control.target,
    control: control.id,
    title: control.title,
    check: checkOf(control),
    regressed: regressed ?? false,
    openedAt: iso(openedAt),
    waiver: waived?.waiver,
    waivedAt: waived?.at === undefined ? undefined : iso(waived.at),
    closedAt: closed && iso(closed.at),
  };
}
