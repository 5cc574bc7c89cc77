import { entryOf } from '../../core/model/group-by.js';
import { clusterNodeName, isScannable, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord, Scan } from '../../core/model/record.js';

/** A node counts until its record is removed, since a list of nodes may lag. */
export interface Member {
  readonly record: NodeRecord;
  readonly scan: Scan;
  /** Undefined for one that seems to be gone. */
  readonly node: ScanNode | undefined;
}

export interface Group {
  readonly name: string;
  readonly members: Member[];
  /** A node of it is about to have its first scan. */
  isAwaited: boolean;
  /** The UIDs of the nodes, of any group, that were made at this time. */
  madeAt(time: number): string[];
}

export interface Cluster {
  readonly nodes: ReadonlyMap<string, ScanNode>;
  readonly records: ReadonlyMap<string, NodeRecord>;
}

/** Those that are named, even if empty, and with `andOthers` all that have a node. */
export function groupsIn({ nodes, records }: Cluster, names: Iterable<string>, andOthers: boolean): Group[] {
  const madeAt = (time: number): string[] =>
    [...nodes.values()].filter(({ createdAt, uid }) => uid && createdAt === time).map(({ uid }) => uid);
  const groups = new Map<string, Group>();
  const add = (name: string): Group =>
    entryOf(groups, name, () => ({ name, members: [], isAwaited: false, madeAt }));
  for (const name of names) add(name);

  for (const record of records.values()) {
    const { scan } = record;
    const node = nodeOf(record, nodes);
    const name = node?.group ?? record.group;
    if (!scan || name === undefined || node?.skip || record.node === clusterNodeName) continue;
    (andOthers ? add(name) : groups.get(name))?.members.push({ record, scan, node });
  }
  for (const node of nodes.values()) {
    const group = groups.get(node.group);
    if (group && isScannable(node) && node.name !== clusterNodeName)
      group.isAwaited ||= records.get(node.name)?.uid !== node.uid;
  }
  return [...groups.values()];
}

function nodeOf({ node: name, uid }: NodeRecord, nodes: Cluster['nodes']): ScanNode | undefined {
  const node = nodes.get(name);
  return node?.uid === uid ? node : undefined;
}
