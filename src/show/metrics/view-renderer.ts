import { crc32 } from 'node:zlib';
import type { Control } from '../../core/model/control.js';
import { memoize } from '../../core/model/maps.js';
import { createPacer, giveWay } from '../../core/model/pace.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { controlInfo, totalFamilies } from './cluster-families.js';
import { renderHeader, renderSeries, type Family, type MetricDoc } from './exposition.js';
import { compress, emptySegment, join, type Segment } from './gzip-segments.js';
import { controlChanged, listNodeFamilies, type Detail } from './node-families.js';
import { offenderFamilies } from './offender-families.js';

/** At 5,000 nodes a bucket takes a few milliseconds, and is still large enough to compress well. */
const bucketCount = 64;

/** Renders one view after another, and does again only the parts that differ. */
export class ViewRenderer {
  readonly #families: readonly Family<NodeView>[];
  readonly #compressHeader = memoize((metric: MetricDoc) => compress(renderHeader(metric)));
  /** Each has a segment for every family of nodes and of offenders. */
  readonly #buckets: { nodes: readonly NodeView[]; segments: readonly Segment[] }[] = [];
  #info = { controls: [] as readonly Control[], segment: emptySegment };

  constructor(detail: Detail) {
    this.#families = [...listNodeFamilies(detail), ...offenderFamilies];
  }

  /** Lets other work run between buckets. A view never changes, so the answer is still of one moment. */
  async render(view: ClusterView): Promise<Segment> {
    const families = this.#families;
    // The snapshot has just gone through every node.
    await giveWay();
    for (const [index, nodes] of splitIntoBuckets(view.nodes).entries()) {
      if (isSameList(nodes, this.#buckets[index]?.nodes)) continue;
      this.#buckets[index] = { nodes, segments: families.map((family) => compressSeries(family, nodes)) };
      await giveWay();
    }

    const controls = view.controls.map(({ control }) => control);
    if (!isSameList(controls, this.#info.controls)) {
      this.#info = { controls, segment: compressSeries(controlInfo, controls) };
      await giveWay();
    }

    const totals: Segment[] = [];
    const pace = createPacer();
    for (const family of totalFamilies) {
      totals.push(this.#withHeader(family, compressSeries(family, [view])));
      await pace();
    }
    await giveWay();

    const carriedRegressions = view.past.carriedRegressions.map(({ node, change }) => ({
      name: node,
      recentChanges: [change],
    }));
    const acrossBuckets = (family: number): Segment =>
      join([
        ...this.#buckets.map(({ segments }) => segments[family] ?? emptySegment),
        families[family] === controlChanged
          ? compressSeries(controlChanged, carriedRegressions)
          : emptySegment,
      ]);
    return join([
      ...families.map((family, index) => this.#withHeader(family, acrossBuckets(index))),
      this.#withHeader(controlInfo, this.#info.segment),
      ...totals,
    ]);
  }

  #withHeader(metric: MetricDoc, series: Segment): Segment {
    return series.length > 0 ? join([this.#compressHeader(metric), series]) : emptySegment;
  }
}

/** True where two views are sure to render alike. */
export function isSameView(a: ClusterView, b: ClusterView): boolean {
  const listDecisions = (view: ClusterView): unknown[] => [
    ...view.waivers.map(({ waiver }) => waiver),
    ...view.reviews.map(({ review }) => review),
  ];
  return (
    a.nodes === b.nodes && a.nodesKnown === b.nodesKnown && isSameList(listDecisions(a), listDecisions(b))
  );
}

function compressSeries<Item>(family: Family<Item>, items: readonly Item[]): Segment {
  return compress(renderSeries(family, items));
}

/** By name, so that a node which comes or goes touches one bucket. */
function splitIntoBuckets(nodes: readonly NodeView[]): NodeView[][] {
  const buckets = Array.from({ length: bucketCount }, (): NodeView[] => []);
  for (const node of nodes) buckets[crc32(node.name) % bucketCount]?.push(node);
  return buckets;
}

function isSameList<T>(a: readonly T[], b: readonly T[] | undefined): boolean {
  return a.length === b?.length && a.every((item, index) => item === b[index]);
}
