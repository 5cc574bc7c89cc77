import type { V1Pod } from '@kubernetes/client-node';
import { preciseNow, type PodBehaviour, type PodRun } from './behaviour.js';
import type { LogChunk } from './log-server.js';
import { podStatus, type Stage } from './pod-status.js';
import { scannerOf } from './scanner.js';

export interface PodWriter {
  setStatus: (pod: V1Pod, status: object) => Promise<void>;
  remove: (pod: V1Pod) => Promise<void>;
}

/** One pod's life on its node. */
export class SimulatedPod {
  readonly #chunks: LogChunk[] = [];
  readonly #timers: NodeJS.Timeout[] = [];
  #stage?: Stage;
  #writes = Promise.resolve();
  #deleting = false;

  constructor(
    readonly pod: V1Pod,
    readonly run: PodRun,
    private readonly behaviour: PodBehaviour,
    private readonly output: () => string,
    private readonly writer: PodWriter,
  ) {}

  start(): void {
    const { neverStarts, refusal, waiting, hold, durationMs = 0 } = this.behaviour;
    if (neverStarts || this.run.endedAt !== undefined) return;
    if (refusal) return this.#enter({ name: 'refused', reason: refusal });

    const deadline = this.pod.spec?.activeDeadlineSeconds;
    if (deadline) this.#after(deadline * 1000, () => this.#kill('DeadlineExceeded'));
    if (waiting) return this.#enter({ name: 'waiting', reason: waiting });

    const running = { name: 'running', startedAt: this.#clock() } as const;
    // A kubelet, too, may first report a quick container when it has already ended.
    if (hold || durationMs > 0 || this.#staysUp()) this.#enter(running);
    else this.#stage = running;
    if (hold) return;
    if (durationMs > 0) this.#after(durationMs, () => this.finish());
    else this.finish();
  }

  /** Prints the output and, unless it is a daemon, exits. */
  finish(): void {
    if (this.#stage?.name !== 'running' || this.#chunks.length > 0) return;
    this.print(this.output);
    if (this.#staysUp()) return;
    const { exitCode = 0 } = this.behaviour;
    this.#enter({ name: 'ended', startedAt: this.#stage.startedAt, finishedAt: this.#clock(), exitCode });
  }

  print(text: () => string): void {
    this.#chunks.push({ time: this.#clock(), text });
  }

  /** Undefined where a kubelet would answer with an error. */
  log(container: string, previous: boolean): LogChunk[] | undefined {
    const { logUnavailable, previousLog, crashLoop } = this.behaviour;
    if (logUnavailable || !this.#stage || 'reason' in this.#stage) return undefined;
    if (container !== scannerOf(this.pod).name) return [];
    if (!previous || crashLoop) return this.#chunks;
    return previousLog === undefined ? undefined : [{ time: this.#stage.startedAt, text: () => previousLog }];
  }

  /** Stops the containers of a pod that is being deleted, then lets the API server forget it. */
  terminate(): void {
    if (this.#deleting) return;
    this.#deleting = true;
    this.#kill('Terminated');
    this.#writes = this.#writes.then(() => this.writer.remove(this.pod));
  }

  /** The pod is gone, or the sandbox is. */
  forget(): void {
    this.run.endedAt ??= preciseNow();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  #kill(killedFor: string): void {
    const stage = this.#stage;
    const outlivesScanner = this.behaviour.sidecar || this.pod.spec?.restartPolicy === 'Always';
    if (stage?.name === 'refused') return;
    if (stage?.name === 'ended') return outlivesScanner ? this.#enter({ ...stage, killedFor }) : undefined;
    const finishedAt = this.#clock();
    const startedAt = stage?.name === 'running' ? stage.startedAt : finishedAt;
    this.#enter({ name: 'ended', startedAt, finishedAt, exitCode: 137, killedFor });
  }

  #enter(stage: Stage): void {
    this.#stage = stage;
    if (stage.name === 'ended' || stage.name === 'refused') this.run.endedAt ??= preciseNow();
    const status = podStatus(this.pod, stage, this.behaviour);
    this.#writes = this.#writes.then(() => this.writer.setStatus(this.pod, status));
  }

  #staysUp(): boolean {
    const { restartPolicy, containers = [] } = this.pod.spec ?? {};
    return (
      restartPolicy === 'Always' && containers.includes(scannerOf(this.pod)) && !this.behaviour.crashLoop
    );
  }

  #after(delayMs: number, action: () => void): void {
    this.#timers.push(setTimeout(action, Math.min(delayMs, 2 ** 31 - 1)));
  }

  #clock(): Date {
    return new Date(Date.now() + (this.behaviour.clockSkewMs ?? 0));
  }
}
