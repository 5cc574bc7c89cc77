import { describeNode, describeReview, describeWaiver } from '../../contract/describe.js';
import { groupFindings } from '../../analysis/group-findings.js';
import { pacer } from '../../../core/model/pace.js';
import type { Report } from '../report.js';

/** The summary's fields, then `waivers`, `reviews`, `controls` with their findings, and `nodes`. */
export async function* write({ summary, scope, view, evidence, filter }: Report): AsyncIterable<string> {
  const controls = await groupFindings(view, evidence, { of: () => true, variants: 20 });
  const head = {
    ...summary,
    filter: filter || undefined,
    waivers: view.waivers.map(describeWaiver),
    reviews: view.reviews.map(describeReview),
  };
  yield `${JSON.stringify(head, undefined, 2).slice(0, -2)},\n  "controls": `;
  yield* jsonArray(controls, (control) => control);
  yield ',\n  "nodes": ';
  yield* jsonArray(scope.nodes, describeNode);
  yield '\n}\n';
}

async function* jsonArray<Item>(
  items: readonly Item[],
  describe: (item: Item) => object,
): AsyncIterable<string> {
  const pace = pacer();
  yield '[';
  for (const [index, item] of items.entries()) {
    yield `${index > 0 ? ',' : ''}\n    ${JSON.stringify(describe(item))}`;
    await pace();
  }
  yield '\n  ]';
}
