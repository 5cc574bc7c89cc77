import { createReadStream } from 'node:fs';
import { dirname, relative } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Logger } from 'pino';
import type { Attempt, GoodRun } from '../../core/model/attempt.js';
import { messageOf } from '../../core/model/errors.js';
import type { Failure } from '../../core/model/failure.js';
import { bareNode, type Inventory, type ScanNode } from '../../core/model/node.js';
import { parseOutput, type NodeRun } from '../parse/parse-output.js';
import { listInputs, type InputFile } from './input-files.js';

export interface FileSettings {
  readonly inputs: readonly string[];
  /** Not an input, even where it lies among them. */
  readonly mergedFile: string | undefined;
  readonly maxLogSize: number;
  readonly deliver: (node: ScanNode, attempt: Attempt) => Promise<void>;
  readonly log: Logger;
  readonly signal: AbortSignal;
}

interface Source {
  readonly file: InputFile;
  /** The nodes that it last spoke for, with their results' times. */
  readonly times: ReadonlyMap<string, number>;
  readonly isBroken: boolean;
}

const mostFilesHeld = 200;

/** The `file` strategy. The files are both the results and the list of nodes. */
export class FileCollector implements Inventory {
  /** Files that were taken for one node, and may be several. */
  readonly clashes: string[] = [];
  readonly #settings: FileSettings;
  readonly #nodes = new Map<string, ScanNode>();
  readonly #listeners: ((name?: string) => void)[] = [];
  #sources = new Map<string, Source>();
  #owners = new Map<string, Source[]>();
  #known = false;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(settings: FileSettings) {
    this.#settings = settings;
  }

  get nodes(): ReadonlyMap<string, ScanNode> {
    return this.#nodes;
  }

  get known(): boolean {
    return this.#known;
  }

  onChange(listener: (name?: string) => void): void {
    this.#listeners.push(listener);
  }

  /** Reads what has changed since the last time. */
  read(): Promise<void> {
    const reading = this.#reading.then(() => this.#readChanged());
    this.#reading = reading.catch(() => {});
    return reading;
  }

  async #readChanged(): Promise<void> {
    const { inputs, mergedFile, deliver } = this.#settings;
    const sources = new Map<string, Source>();
    const attempts = new Map<Source, Map<string, Attempt>>();
    let hasChanged = !this.#known;
    for (const file of await listInputs(inputs, mergedFile)) {
      const known = this.#sources.get(file.path);
      const read = known?.file.stamp === file.stamp ? undefined : await this.#attemptsIn(file);
      const source = read ? sourceOf(file, read) : (known as Source);
      sources.set(file.path, source);
      hasChanged ||= read !== undefined;
      // A large folder is read a second time, a file at a time, so as not to be held all at once.
      const canWait = attempts.size >= mostFilesHeld && read?.size === 1 && file.modifiedAt !== undefined;
      if (read && !canWait) attempts.set(source, read);
    }
    if (!hasChanged && sources.size === this.#sources.size) return;

    const owners = this.#ownersAmong([...sources.values()]);
    for (const name of this.#nodes.keys()) if (!owners.has(name)) this.#nodes.delete(name);
    for (const name of owners.keys()) {
      if (!this.#nodes.has(name)) this.#nodes.set(name, bareNode(name, this.#known ? Date.now() : 0));
    }
    for (const [name, node] of this.#nodes) {
      const speakers = owners.get(name) ?? [];
      if (isSameList(speakers, this.#owners.get(name))) continue;
      for (const source of speakers) {
        const read = attempts.get(source) ?? (await this.#attemptsIn(source.file));
        if (read.size > 1) attempts.set(source, read);
        const attempt = read.get(name);
        if (attempt) await deliver(node, attempt);
      }
    }
    this.#sources = sources;
    this.#owners = owners;
    this.#known = true;
    for (const listener of this.#listeners) listener();
  }

  /** For each node its latest good file, and then a broken one if it has any: that must hide no result, nor be hidden. */
  #ownersAmong(sources: Source[]): Map<string, Source[]> {
    const owners = new Map<string, Source[]>();
    this.clashes.length = 0;
    for (const source of sources.filter(({ isBroken }) => !isBroken)) {
      for (const [name, at] of source.times) {
        const [rival] = owners.get(name) ?? [];
        if (rival) this.#noteRivals(name, rival.file, source.file);
        if (!rival || at >= (rival.times.get(name) ?? 0)) owners.set(name, [source]);
      }
    }
    for (const source of sources.filter(({ isBroken }) => isBroken)) {
      for (const name of source.times.keys()) owners.set(name, [...(owners.get(name) ?? []), source]);
    }
    return owners;
  }

  #noteRivals(node: string, one: InputFile, other: InputFile): void {
    const message = `${one.path} and ${other.path} both hold node ${node}, and only the later result counts.`;
    // A folder for each node, with the same file name in all, is as likely as a folder for each day.
    const isClash = one.node === node && other.node === node && dirname(one.path) !== dirname(other.path);
    const cure = isClash ? ' If they are different nodes, name each file after its node.' : '';
    if (isClash) this.clashes.push(message + cure);
    this.#settings.log.warn(message + cure);
  }

  async #attemptsIn(file: InputFile): Promise<Map<string, Attempt>> {
    const parsed = await this.#parse(file);
    if ('runs' in parsed)
      return new Map(parsed.runs.map((run) => [run.node ?? file.node, goodRun(run, file)]));
    const { reason, message } = parsed.failure;
    const failed = {
      run: file.stamp,
      templateHash: '',
      failure: { reason, message: `${file.path === '-' ? 'Standard input' : file.path}: ${message}` },
    };
    // Its nodes keep their last good results, which age. So do those of a folder that has gone missing.
    const own = this.#sources.get(file.path);
    const isWithin = ({ file: { path } }: Source): boolean => !relative(file.path, path).startsWith('..');
    const earlier = own ? [own] : [...this.#sources.values()].filter(isWithin);
    const names = earlier.flatMap(({ times }) => [...times.keys()]);
    return new Map((names.length > 0 ? names : [file.node]).map((name) => [name, failed]));
  }

  async #parse({ path, problem }: InputFile): Promise<{ runs: NodeRun[] } | { failure: Failure }> {
    const { maxLogSize: maxBytes, signal } = this.#settings;
    if (problem) return { failure: { reason: 'log_unavailable', message: problem } };
    try {
      return await parseOutput(
        path === '-' ? process.stdin : createReadStream(path, { signal, highWaterMark: 256 * 1024 }),
        { maxBytes },
      );
    } catch (error) {
      signal.throwIfAborted();
      return { failure: { reason: 'log_unavailable', message: `Cannot read it: ${messageOf(error)}` } };
    }
  }
}

function goodRun({ scannedAt, image = '', results }: NodeRun, { modifiedAt }: InputFile): GoodRun {
  const time = scannedAt ?? modifiedAt ?? Date.now();
  const digest = crc32(
    results.map(({ control, status }) => `${control.benchmark} ${control.id} ${status}`).join(),
  );
  return { run: `${time}/${digest}`, templateHash: '', at: Math.min(time, Date.now()), image, results };
}

function sourceOf(file: InputFile, attempts: Map<string, Attempt>): Source {
  const times = new Map([...attempts].map(([name, attempt]) => [name, 'at' in attempt ? attempt.at : 0]));
  return { file, times, isBroken: [...attempts.values()].some((attempt) => 'failure' in attempt) };
}

function isSameList(sources: Source[], others: Source[] = []): boolean {
  return sources.length === others.length && sources.every((source, index) => source === others[index]);
}
