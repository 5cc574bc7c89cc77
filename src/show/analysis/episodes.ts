import { pickCheck } from '../../core/model/control.js';
import type { Episode, EpisodeOutcome } from '../../core/model/history.js';
import { clusterNodeName } from '../../core/model/node.js';
import type { OffenderId } from '../../core/model/offender.js';
import { catchUpEpisodes } from '../../decide/episodes/groups.js';
import { compareSubjects, findOutcome } from '../../decide/episodes/reducer.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { describeTitle, toIso } from '../contract/describe.js';
import type { TitledControl } from '../contract/schemas.js';
import type { ChangeFilter } from './changes.js';
import { createControlMatcher, matchesNode } from './filter.js';
import { isInNamespaces } from './namespace-view.js';

export interface EpisodeJson extends TitledControl {
  state: EpisodeOutcome;
  /** Empty for an offender, and for the nodes that are in no group. `_cluster` for a control of its own. */
  group: string;
  offender?: OffenderId;
  check: 'manual' | 'automated';
  regressed: boolean;
  openedAt: string;
  waiver?: string;
  waivedAt?: string;
  closedAt?: string;
}

/** The episodes that were open at some time since `since`. The latest to open comes first. */
export function listEpisodes(view: ClusterView, filter: Omit<ChangeFilter, 'node' | 'kind'>): EpisodeJson[] {
  const isWanted = createControlMatcher(view, filter);
  return catchUpEpisodes(view)
    .filter(({ closed, control }) => (closed?.at ?? Infinity) >= filter.since && isWanted(control))
    .filter(({ group }) => matchesNode(filter, { name: '', group: group === clusterNodeName ? '' : group }))
    .filter(({ offender }) => isInNamespaces(filter.namespace, offender))
    .sort((a, b) => b.openedAt - a.openedAt || compareSubjects(a, b))
    .map(describeEpisode);
}

export function describeEpisode(episode: Episode): EpisodeJson {
  const { group, offender, control, openedAt, regressed = false, waiver, waivedAt, closed } = episode;
  return {
    state: findOutcome(episode),
    group: offender ? '' : group,
    offender: offender && {
      namespace: offender.namespace,
      kind: offender.kind,
      name: offender.name,
      subject: offender.subject,
    },
    ...describeTitle(control),
    check: pickCheck(control),
    regressed,
    openedAt: toIso(openedAt),
    waiver,
    waivedAt: waiver && waivedAt !== undefined ? toIso(waivedAt) : undefined,
    closedAt: closed && toIso(closed.at),
  };
}
