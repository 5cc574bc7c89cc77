import { setTimeout as sleep } from 'node:timers/promises';
import { createTask, parse } from 'node-cron';
import type { Logger } from 'pino';
import { messageOf } from '../../core/model/errors.js';

export interface Schedule {
  readonly schedule: string;
  readonly timezone?: string | undefined;
}

const ticksCompared = 12;
const minutesInWeek = 7 * 24 * 60;

export function onEachTick(
  { schedule, timezone }: Schedule,
  log: Logger,
  signal: AbortSignal,
  work: () => unknown,
): void {
  const say = (level: 'debug' | 'error') => (message: unknown) =>
    log[level](`node-cron: ${messageOf(message)}`);
  const logger = { info: say('debug'), warn: say('debug'), debug: say('debug'), error: say('error') };
  const task = createTask(schedule, work, { timezone, logger, noOverlap: true });
  // A tick that a busy moment swallowed may be the day's only one.
  task.on('execution:missed', () => void task.execute().catch(say('error')));
  if (signal.aborted) return;
  void task.start();
  signal.addEventListener('abort', () => void task.destroy());
}

/** The longest wait between two ticks. */
export function longestGap({ schedule, timezone }: Schedule): number {
  const task = createTask(schedule, () => {}, { timezone });
  const times = task.getNextRuns(ticksCompared).map(Number);
  void task.destroy();
  return Math.max(longestStep(times), longestPauseInWeek(schedule));
}

/** The next few ticks of a schedule for office hours say nothing of its nights. */
function longestPauseInWeek(schedule: string): number {
  const { minute, hour, dayOfWeek } = parse(schedule);
  const days = dayOfWeek.filter((day) => typeof day === 'number');
  const minutes = days
    .flatMap((day) => hour.flatMap((h) => minute.map((m) => (day * 24 + h) * 60 + m)))
    .sort((a, b) => a - b);
  const pause = longestStep([...minutes, ...minutes.slice(0, 1).map((first) => first + minutesInWeek)]);
  return pause > 1 ? pause * 60_000 : 0;
}

function longestStep(values: number[]): number {
  return Math.max(0, ...values.slice(1).map((value, index) => value - (values[index] as number)));
}

/** Does `work`, waits, and does it again, until the signal ends it. */
export async function repeat(
  pause: number,
  log: Logger,
  signal: AbortSignal,
  work: () => unknown,
): Promise<void> {
  while (!signal.aborted) {
    try {
      await work();
      await sleep(pause, undefined, { signal });
    } catch (error) {
      if (signal.aborted) return;
      log.error({ err: error }, 'Background work failed, and will be tried again');
      await sleep(pause);
    }
  }
}
