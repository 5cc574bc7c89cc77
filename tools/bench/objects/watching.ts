import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '../../../test/support/daemon.js';
import type { Sandbox } from '../../sandbox/sandbox.js';
import { time, whole, short, type Row } from '../table.js';
import { timed } from '../timing.js';
import type { Probed } from '../usage.js';
import { appName, podsEach, teamOf } from './workloads.js';

/** Only searches the text: parsing each scrape would take a core from what is measured. */
export async function untilScraped(daemon: Daemon, text: string): Promise<void> {
  const deadline = performance.now() + 20 * 60_000;
  while (!(await (await fetch(`${daemon.url}/metrics`)).text()).includes(text)) {
    if (performance.now() > deadline) throw new Error(`No scrape had ${text}.`);
    await sleep(100);
  }
}

/** The slowest of three, each made as soon as the last was reported, when the wait for a batch is longest. */
export async function newOffender({ admin }: Sandbox, daemon: Daemon, pods: number): Promise<Row> {
  let slowest = 0;
  for (let round = 0; round < 3; round++) {
    const name = `debug-${randomUUID()}`;
    const containers = [{ name: 'shell', image: 'shell', securityContext: { privileged: true } }];
    await admin.create(`/api/v1/namespaces/${teamOf(0)}/pods`, { metadata: { name }, spec: { containers } });
    slowest = Math.max(slowest, await timed(() => untilScraped(daemon, name)));
  }
  return {
    what: `A new offender in /metrics, among ${whole(pods)} pods`,
    figure: time(slowest),
    target: ['5 s', slowest <= 5000],
  };
}

export async function statusUpdates(
  { admin }: Sandbox,
  daemon: Daemon & Probed,
  { pods, seconds, storeWrites }: { pods: number; seconds: number; storeWrites: () => Promise<number> },
): Promise<Row[]> {
  const [writesBefore, before] = [await storeWrites(), await daemon.usage()];
  const updates: Promise<unknown>[] = [];
  for (const start = performance.now(); updates.length < 100 * seconds;) {
    const index = updates.length % pods;
    const deployment = Math.floor(index / podsEach);
    const path = `/api/v1/namespaces/${teamOf(deployment)}/pods/${appName(deployment)}-${index % podsEach}/status`;
    updates.push(admin.patch(path, { status: { message: randomUUID() } }));
    await sleep(start + 10 * updates.length - performance.now());
  }
  await Promise.all(updates);
  const after = await daemon.usage();
  const share = (100 * (after.cpuMs - before.cpuMs)) / (after.at - before.at);
  const writes = (await storeWrites()) - writesBefore;
  const rate = whole((1000 * updates.length) / (after.at - before.at));
  return [
    {
      what: `CPU at ${rate} status updates a second`,
      figure: `${short(share)} %`,
      target: ['10 %', share < 10],
    },
    { what: 'Writes to the store meanwhile', figure: whole(writes), target: ['none', writes === 0] },
    { what: 'Event loop delay, p99', figure: time(after.delayP99), target: ['50 ms', after.delayP99 < 50] },
  ];
}
