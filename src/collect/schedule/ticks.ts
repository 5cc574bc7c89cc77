import { setTimeout as sleep } from 'node:timers/promises';
import { createTask, parse } from 'node-cron';
import type { Logger } from 'pino';
import type { Options } from '../../core/config/options.js';
import { repeat } from '../../core/kube/waiting.js';
import type { Clock } from '../../core/model/clock.js';

export type Schedule = Pick<Options, 'schedule' | 'timezone'>;

/** A longer leap is taken to hold a tick. One too many scans only what is due. */
const maxSecondsSearched = 600;
const ticksCompared = 12;
const minutesInWeek = 7 * 24 * 60;

/** node-cron only matches times here: its own timer follows the machine's clock, and sleeps through a step back. */
export function onEachTick(
  { schedule, timezone, now = Date.now }: Schedule & { readonly now?: Clock },
  log: Logger,
  signal: AbortSignal,
  work: () => unknown,
): void {
  const task = createTask(schedule, () => {}, { timezone });
  const matches = (second: number): boolean => task.match(new Date(second * 1000));
  let last = Math.floor(now() / 1000);
  void repeat(0, log, signal, async () => {
    await sleep(1000 - (now() % 1000), undefined, { signal });
    const before = last;
    last = Math.floor(now() / 1000);
    if (hasTick(before, last, matches)) await work();
  }).finally(() => task.destroy());
}

/** Whether a tick lies after one second and up to another. One that a busy moment swallowed may be the day's only one. */
export function hasTick(after: number, upTo: number, matches: (second: number) => boolean): boolean {
  if (upTo - after > maxSecondsSearched) return true;
  for (let second = after + 1; second <= upTo; second++) if (matches(second)) return true;
  return false;
}

/** The longest wait between two ticks. */
export function findMaxTickGap({ schedule, timezone }: Schedule): number {
  const task = createTask(schedule, () => {}, { timezone });
  const times = task.getNextRuns(ticksCompared).map(Number);
  void task.destroy();
  return Math.max(findMaxStep(times), findMaxGapInWeek(schedule));
}

/** The next few ticks of a schedule for office hours say nothing of its nights. */
function findMaxGapInWeek(schedule: string): number {
  const { minute, hour, dayOfWeek } = parse(schedule);
  const days = dayOfWeek.filter((day) => typeof day === 'number');
  const minutes = days
    .flatMap((day) => hour.flatMap((h) => minute.map((m) => (day * 24 + h) * 60 + m)))
    .sort((a, b) => a - b);
  const pause = findMaxStep([...minutes, ...minutes.slice(0, 1).map((first) => first + minutesInWeek)]);
  return pause > 1 ? pause * 60_000 : 0;
}

function findMaxStep(values: number[]): number {
  return Math.max(0, ...values.slice(1).map((value, index) => value - (values[index] as number)));
}
