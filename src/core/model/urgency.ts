// Which offenders, or entries about them, a bounded list keeps.
import { compareText } from './control.js';
import { getOrInsert } from './maps.js';
import { severities, type Offender } from './offender.js';

/** Make one by naming its fields: V8 gives each spread of an offender a hidden class of its own. */
export interface Urgency extends Pick<Offender, 'namespace' | 'rule' | 'severity'> {
  /** A waiver `by name` is of the object or its subject. `unused` is of a rule that no control has. */
  readonly standing: (typeof standings)[number];
  /** New or worse in the last 24 hours. */
  readonly isRecent: boolean;
  /** The list has it already, so it stays before others that are as urgent. */
  readonly isListed?: boolean;
  /** Keeps apart the counts of what different waivers cover. */
  readonly waivedBy?: string | undefined;
}

const standings = ['open', 'waived by name', 'waived', 'expected', 'unused'] as const;

/** Of a list's room, what one namespace may take while others have open entries to place. */
const namespaceShare = 0.8;
/** What grave offenders that are waived by name may take before lesser open ones. Only a name shows that they get worse. */
const waivedShare = 0.1;
/** So many recent entries of a namespace and rule are placed for each older one. */
const recentPerTurn = 100;
const blockSize = 1024;

export interface UrgencyCount {
  readonly urgency: Urgency;
  count: number;
}

interface UrgencyBucket extends UrgencyCount {
  listed: number;
  room: number;
}

/** Keeps the open and the grave first. Among equals, namespaces and rules take turns, and the earlier entry stays. */
export function keepMostUrgent<Item>(
  items: readonly Item[],
  limit: number,
  describe: (item: Item) => Urgency,
): { kept: Item[]; dropped: UrgencyCount[] } {
  const { kept, dropped } = streamMostUrgent(items, limit, describe);
  return { kept: [...kept], dropped };
}

/** `keepMostUrgent` for more items than may be held. `items` is read once here, and again as `kept` is. */
export function streamMostUrgent<Item>(
  items: Iterable<Item>,
  limit: number,
  describe: (item: Item) => Urgency,
): { kept: Iterable<Item>; dropped: UrgencyCount[] } {
  const byNamespace = new Map<string, UrgencyBucket[]>();
  const listedAt = new Set<number>();
  // In blocks, since one array that grows to a hundred thousand leaves twice its size behind.
  const bucketAt: UrgencyBucket[][] = [];
  let total = 0;
  for (const item of items) {
    const urgency = describe(item);
    const candidates = getOrInsert(byNamespace, urgency.namespace, () => []);
    let bucket = candidates.find((one) => isAlike(one.urgency, urgency));
    if (!bucket) candidates.push((bucket = { urgency, count: 0, listed: 0, room: 0 }));
    if (urgency.isListed) listedAt.add(total);
    bucket.listed += Number(urgency.isListed ?? 0);
    bucket.count++;
    (bucketAt[Math.floor(total++ / blockSize)] ??= []).push(bucket);
  }
  const buckets = [...byNamespace.values()]
    .flat()
    .sort(
      ({ urgency: a }, { urgency: b }) =>
        Number(b.isRecent) - Number(a.isRecent) ||
        compareText(a.rule, b.rule) ||
        compareText(a.namespace, b.namespace),
    );
  shareRoom(buckets, limit);
  const dropped = buckets.flatMap(({ urgency, count, room }) =>
    count > room ? { urgency, count: count - room } : [],
  );

  function* listKept(): Iterable<Item> {
    let index = 0;
    for (const item of items) {
      const bucket = bucketAt[Math.floor(index / blockSize)]?.[index % blockSize] as UrgencyBucket;
      if (listedAt.has(index++)) bucket.listed--;
      else if (bucket.room <= bucket.listed) continue;
      if (bucket.room-- > 0) yield item;
    }
  }
  return { kept: listKept(), dropped };
}

function isAlike(a: Urgency, b: Urgency): boolean {
  return (
    a.rule === b.rule &&
    a.severity === b.severity &&
    a.standing === b.standing &&
    a.isRecent === b.isRecent &&
    a.waivedBy === b.waivedBy
  );
}

function shareRoom(buckets: readonly UrgencyBucket[], limit: number): void {
  const listLevels = (standing: Urgency['standing']): UrgencyBucket[][] =>
    severities.map((severity) =>
      buckets.filter(({ urgency }) => urgency.standing === standing && urgency.severity === severity),
    );
  const taken = new Map<string, number>();
  let free = limit;

  function takeTurns(level: UrgencyBucket[], perNamespace = Infinity, share = limit): void {
    const stopAt = Math.max(0, free - share);
    // However many crowds are recent, the first turn leaves room for every other.
    const crowds = level.filter(({ urgency }) => urgency.isRecent).length;
    const recentStep = Math.max(1, Math.min(recentPerTurn, Math.floor((free - stopAt) / (2 * crowds))));
    const takeTurn = (bucket: UrgencyBucket): boolean => {
      const { namespace, isRecent } = bucket.urgency;
      const before = taken.get(namespace) ?? 0;
      const step = isRecent ? recentStep : 1;
      const room = Math.min(step, bucket.count - bucket.room, perNamespace - before, free - stopAt);
      if (room <= 0) return false;
      taken.set(namespace, before + room);
      bucket.room += room;
      free -= room;
      return true;
    };
    while (level.length > 0) level = level.filter(takeTurn);
  }

  const perNamespace = Math.floor(limit * namespaceShare);
  for (const [index, level] of listLevels('open').entries()) {
    takeTurns(level, perNamespace);
    if (index === 0)
      takeTurns(listLevels('waived by name')[0] ?? [], Infinity, Math.floor(limit * waivedShare));
  }
  for (const level of standings.flatMap(listLevels)) takeTurns(level);
}
