import { setTimeout as sleep } from 'node:timers/promises';
import type { Account } from './account.js';
import { diceFor } from './dice.js';
import type { Fleet } from './fleet.js';
import type { Ledger } from './ledger.js';
import type { FaultProxy, RequestFault } from './proxy.js';
import type { Replica } from './replica.js';
import { hour } from './wrong-clock.js';

export interface Targets {
  proxy: FaultProxy;
  account: Account;
  fleet: Fleet;
  replicas: Replica[];
  ledger: Ledger;
}

const requestFaults: RequestFault[] = ['429', '500', 'reset', 'stall', 'lost answer', 'cut answer'];
const clockErrors = [-24 * hour, -hour, hour, 24 * hour];
const faultyShare = 0.15;
const outageMs = 3000;

/**
 * Spoils a share of all requests, and strikes a larger blow at each step. A round is one blow of each kind.
 * The seed fixes the order of faults; which request meets which depends on timing. Gives the count of each.
 */
export async function storm(
  { proxy, account, fleet, replicas, ledger }: Targets,
  { seed, rounds, stepMs }: { seed: string; rounds: number; stepMs: number },
): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  const count = (what: string): void => void (counts[what] = (counts[what] ?? 0) + 1);
  const [dice, requestDice] = [diceFor(seed), diceFor(`${seed} requests`)];
  const faults = requestDice.deal(requestFaults);
  const restarts: Promise<void>[] = [];
  let outageUntil = 0;
  let raging = true;

  proxy.decide = ({ headers }) => {
    if (performance.now() < outageUntil) return 'reset';
    if (headers.authorization !== `Bearer ${account.token}`) return '401';
    if (!raging) return undefined;
    count('request');
    const fault = requestDice.chance(faultyShare) ? faults.next().value : undefined;
    if (fault) count(fault);
    return fault;
  };

  const blows: Record<string, () => unknown> = {
    'silent watch': () =>
      proxy.breakWatches('silent watch', dice.pick(['/nodes', '/pods', '/jobs', '/configmaps'])),
    'expired watch': () => proxy.breakWatches('expired watch'),
    'rotated token': account.rotate,
    'kill -9': () => restarts.push(dice.pick(replicas).replace()),
    'node added': fleet.addSpare,
    'node deleted': fleet.deleteSpare,
    'node made anew': fleet.remakeSpare,
    'clock step': () => replicas.forEach(({ clock }) => clock.set(dice.pick(clockErrors))),
    // A replica that is starting knows nothing yet, and could write nothing back.
    'record deleted': () => Promise.all(restarts).then(() => ledger.deleteRecord(dice.pick(fleet.steady))),
    outage() {
      outageUntil = performance.now() + outageMs;
      proxy.breakWatches('reset watch');
    },
  };
  const deck = dice.deal(Object.entries(blows));
  for (let step = 0; step < rounds * Object.keys(blows).length; step++) {
    const [name, strike] = deck.next().value;
    await strike();
    count(name);
    await sleep(stepMs);
  }
  raging = false;
  outageUntil = 0;
  await Promise.all(restarts);
  return counts;
}
