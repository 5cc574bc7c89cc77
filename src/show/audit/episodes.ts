import { entryOf, groupBy } from '../../core/model/group-by.js';
import { clusterNodeName } from '../../core/model/node.js';
import { offenderKey, type ObjectChecks } from '../../core/model/offender.js';
import { counterpartAmong } from '../../core/model/same-control.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { describeId, iso } from '../contract/describe.js';
import type { AuditEpisode } from './audit.js';
import { endOf, failuresOf, keyOf, type Failure, type Matter } from './failures.js';

interface Episode extends Matter {
  readonly group: string;
  readonly status: string;
  readonly openedAt: number;
  readonly waivers: Set<string>;
  outcome: AuditEpisode['outcome'];
  waivedAt?: number;
  closedAt?: number;
}

/** Nodes of one group whose findings are alike. Most news changes only how many they are. */
export interface Kind {
  readonly group: Group;
  readonly view: NodeView;
  nodes: number;
}

interface Group {
  readonly name: string;
  readonly kinds: Set<Kind>;
  readonly open: Map<string, Episode>;
}

/** Follows what fails in each group, whichever nodes it has. */
export class Episodes {
  readonly #groups = new Map<string, Group>();
  readonly #unsettled = new Set<Group>();
  readonly #all: Episode[] = [];

  /** A node that was of the kind `before` now has this view, or is gone. */
  move(before: Kind | undefined, view: NodeView | undefined): Kind | undefined {
    const after = view?.scan && this.#kindOf(view);
    if (after && after.nodes++ === 0) this.#unsettled.add(after.group);
    if (before && --before.nodes === 0) {
      before.group.kinds.delete(before);
      this.#unsettled.add(before.group);
    }
    return after;
  }

  /** Once all that happened at one moment has been told. */
  settle(at: number, objects: ObjectChecks | undefined): void {
    for (const group of this.#unsettled) this.#settle(group, at, objects);
    this.#unsettled.clear();
  }

  /** Those that were open at `from` or later, oldest first. */
  since(from: number): AuditEpisode[] {
    return this.#all
      .filter(({ closedAt = Infinity }) => closedAt >= from)
      .sort((a, b) => a.openedAt - b.openedAt)
      .map(describeEpisode);
  }

  #kindOf(view: NodeView): Kind {
    const name = view.name === clusterNodeName ? clusterNodeName : view.node.group;
    const group = entryOf(this.#groups, name, () => ({ name, kinds: new Set<Kind>(), open: new Map() }));
    for (const kind of group.kinds) if (areAlike(kind.view, view)) return kind;
    const kind = { group, view, nodes: 0 };
    group.kinds.add(kind);
    return kind;
  }

  #settle(group: Group, at: number, objects: ObjectChecks | undefined): void {
    const views = [...group.kinds].map(({ view }) => view);
    const failing = groupBy(views.flatMap(failuresOf), (failure) => this.#episodeOf(group, failure, at));
    for (const [episode, failures] of failing) {
      for (const { waiver } of failures) if (waiver !== undefined) episode.waivers.add(waiver);
      episode.outcome = failures.every(({ waiver }) => waiver !== undefined) ? 'waived' : 'open';
      if (episode.outcome === 'waived') episode.waivedAt ??= at;
    }
    for (const [key, episode] of group.open) {
      const end = failing.has(episode) ? undefined : endOf(episode, views, objects);
      if (!end) continue;
      Object.assign(episode, { outcome: end, closedAt: at });
      group.open.delete(key);
    }
  }

  #episodeOf(group: Group, failure: Failure, at: number): Episode {
    const { control, offender, status, since = at } = failure;
    return entryOf(group.open, keyOf(failure), () => {
      const earlier = underAnotherBenchmark(failure, group);
      if (earlier) return earlier;
      const opened = { control, offender, status, group: group.name, openedAt: Math.min(since, at) };
      const episode: Episode = { ...opened, outcome: 'open', waivers: new Set() };
      this.#all.push(episode);
      return episode;
    });
  }
}

function underAnotherBenchmark({ control, offender }: Matter, { open }: Group): Episode | undefined {
  const isAboutIt = (other: Episode): boolean =>
    other.control.benchmark !== control.benchmark &&
    (other.offender && offenderKey(other.offender)) === (offender && offenderKey(offender));
  return counterpartAmong([...open.values()].filter(isAboutIt), (other) => other.control)(control);
}

function areAlike(a: NodeView, b: NodeView): boolean {
  if (a.state !== b.state || a.findings.length !== b.findings.length) return false;
  return a.findings.every((one, index) => {
    const other = b.findings[index];
    return (
      one === other ||
      (one.control === other?.control &&
        one.status === other.status &&
        one.waiver === other.waiver &&
        !one.offenders &&
        !other.offenders)
    );
  });
}

function describeEpisode(episode: Episode): AuditEpisode {
  const { control, group, offender, status, outcome, openedAt, waivedAt, closedAt } = episode;
  return {
    ...describeId(control),
    title: control.title,
    group,
    offender: offender && {
      namespace: offender.namespace,
      kind: offender.kind,
      name: offender.name,
      subject: offender.subject,
      severity: offender.severity,
    },
    status,
    outcome,
    openedAt: iso(openedAt),
    waivedAt: waivedAt === undefined ? undefined : iso(waivedAt),
    waivers: [...episode.waivers],
    closedAt: closedAt === undefined ? undefined : iso(closedAt),
    secondsToMend: outcome === 'mended' && closedAt !== undefined ? (closedAt - openedAt) / 1000 : undefined,
  };
}
