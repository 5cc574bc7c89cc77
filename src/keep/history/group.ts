import { entryOf } from '../../core/model/group-by.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import type { NodeRecord, Scan } from '../../core/model/record.js';

export interface Member {
  readonly node: ScanNode;
  readonly record: NodeRecord;
  readonly scan: Scan;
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

  for (const node of nodes.values()) {
    if (node.skip ?? node.name === clusterNodeName) continue;
    const group = andOthers ? add(node.group) : groups.get(node.group);
    if (!group) continue;
    const record = records.get(node.name);
    if (record?.uid !== node.uid) group.isAwaited ||= node.ready;
    else if (record.scan) group.members.push({ node, record, scan: record.scan });
  }
  return [...groups.values()];
}
