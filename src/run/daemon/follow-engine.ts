import type { Decisions } from '../../core/model/waiver.js';
import { LiveView } from '../../decide/view/live-view.js';
import type { Policy } from '../../decide/view/policy.js';
import type { Results } from '../../decide/view/results.js';
import type { Context } from '../session/context.js';
import { policyFrom } from '../session/policy.js';
import type { Engine } from './engine.js';

/** Makes the view of an engine's results, and keeps it current. The caller tells it of new decisions. */
export async function followEngine(
  { options, signal }: Context,
  { cluster, inventory, store, now, objectsSeenAt }: Engine,
  decisions: () => Decisions,
): Promise<{ results: Results; view: LiveView }> {
  const settled = await policyFrom(options, cluster);
  function policy(): Policy {
    const { waivers, reviews } = decisions();
    return { ...settled, waivers, reviews };
  }
  const results: Results = {
    cluster,
    inventory,
    records: store.records,
    history: () => store.history,
    policy,
    now,
    objectsSeenAt,
  };
  const view = new LiveView(results, signal);
  store.onChange((node) => void view.update(node));
  inventory.onChange((node) => void view.update(node));
  return { results, view };
}
