import { createReadStream } from 'node:fs';
import { dirname, relative } from 'node:path';
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import type { Context } from '../../core/config/context.js';
import type { Attempt, GoodRun, ScanFailure } from '../../core/model/attempt.js';
import { ExpectedError, getErrorMessage } from '../../core/model/errors.js';
import { Listeners } from '../../core/model/listeners.js';
import { createBareNode, type Inventory, type ScanNode } from '../../core/model/node.js';
import { isGuessedVersion } from '../../decide/verdicts/benchmark.js';
import type { NodeRun } from '../parse/latest-runs.js';
import { parseOutput, type Parsed } from '../parse/parse-output.js';
import { listInputs, type InputFile } from './input-files.js';

type Deliver = (node: ScanNode, attempt: Attempt) => Promise<void>;

interface ReadFile {
  readonly file: InputFile;
  readonly cluster: string | undefined;
  /** The nodes that the file last had results of: when, and for each target whether it fails. */
  readonly nodes: ReadonlyMap<string, { at: number; fails: ReadonlyMap<string, boolean> }>;
  readonly isBroken: boolean;
}

const maxFilesHeld = 200;

/** The `file` strategy. The files are both the results and the list of nodes. */
export class FileCollector implements Inventory {
  readonly nodes = new Map<string, ScanNode>();
  known = false;
  /** Files that were taken for reruns of one node, and may not be. */
  readonly clashes: string[] = [];
  /** The `cluster_name` of the files that have one. */
  cluster?: string;
  readonly #listeners = new Listeners<[name?: string]>();
  readonly onChange = this.#listeners.add;
  #sources = new Map<string, ReadFile>();
  #owners = new Map<string, ReadFile[]>();
  readonly #oneAtATime = pLimit(1);

  constructor(
    private readonly context: Context,
    private readonly deliver: Deliver,
  ) {}

  /** Reads what has changed since the last time. */
  read(): Promise<void> {
    return this.#oneAtATime(() => this.#readChanged());
  }

  async #readChanged(): Promise<void> {
    const { input = [], mergedFile } = this.context.options;
    const sources = new Map<string, ReadFile>();
    const attempts = new Map<ReadFile, Map<string, Attempt>>();
    let hasChanged = !this.known;
    for (const file of await listInputs(input, mergedFile)) {
      const known = this.#sources.get(file.path);
      const read = known?.file.stamp === file.stamp ? undefined : await this.#readFile(file);
      const source = read ? summarizeFile(file, read) : (known as ReadFile);
      sources.set(file.path, source);
      hasChanged ||= read !== undefined;
      // A large folder is read a second time, a file at a time, so as not to be held all at once.
      const canWait =
        attempts.size >= maxFilesHeld && read?.attempts.size === 1 && file.modifiedAt !== undefined;
      if (read && !canWait) attempts.set(source, read.attempts);
    }
    if (!hasChanged && sources.size === this.#sources.size) return;

    this.cluster = requireOneCluster([...sources.values()]);
    const owners = this.#chooseOwners([...sources.values()]);
    for (const name of this.nodes.keys()) if (!owners.has(name)) this.nodes.delete(name);
    for (const name of owners.keys()) {
      if (!this.nodes.has(name)) this.nodes.set(name, createBareNode(name, this.known ? Date.now() : 0));
    }
    for (const [name, node] of this.nodes) {
      const files = owners.get(name) ?? [];
      if (isSameList(files, this.#owners.get(name))) continue;
      for (const source of files) {
        const read = attempts.get(source) ?? (await this.#readFile(source.file)).attempts;
        if (read.size > 1) attempts.set(source, read);
        const attempt = read.get(name);
        if (attempt) await this.deliver(node, attempt);
      }
    }
    this.#sources = sources;
    this.#owners = owners;
    this.known = true;
    this.#listeners.notify();
  }

  /** For each node its latest good file, and then a broken one if it has any: that must hide no result, nor be hidden. */
  #chooseOwners(sources: ReadFile[]): Map<string, ReadFile[]> {
    const owners = new Map<string, ReadFile[]>();
    this.clashes.length = 0;
    for (const source of sources.filter(({ isBroken }) => !isBroken)) {
      for (const [name, { at }] of source.nodes) {
        const [rival] = owners.get(name) ?? [];
        const isLater = !rival || at >= (rival.nodes.get(name)?.at ?? 0);
        if (rival) this.#noteRivals(name, isLater ? rival : source, isLater ? source : rival);
        if (isLater) owners.set(name, [source]);
      }
    }
    for (const source of sources.filter(({ isBroken }) => isBroken)) {
      for (const name of source.nodes.keys()) owners.set(name, [...(owners.get(name) ?? []), source]);
    }
    return owners;
  }

  #noteRivals(node: string, earlier: ReadFile, later: ReadFile): void {
    const message = `${earlier.file.path} and ${later.file.path} both hold node ${node}, and only the later result counts.`;
    const clash = explainClash(node, earlier, later);
    if (clash) this.clashes.push(`${message} ${clash}`);
    this.context.log.warn(clash ? `${message} ${clash}` : message);
  }

  async #readFile(file: InputFile): Promise<FileReading> {
    const read = await readInputFile(file, this.context);
    if (!('failure' in read)) return read;
    const failed = { run: file.stamp, templateHash: '', failure: read.failure };
    // A broken file's nodes keep their last good results, which age. So do those of a folder that has gone missing.
    const own = this.#sources.get(file.path);
    const isWithin = ({ file: { path } }: ReadFile): boolean => !relative(file.path, path).startsWith('..');
    const earlier = own ? [own] : [...this.#sources.values()].filter(isWithin);
    const names = earlier.flatMap(({ nodes }) => [...nodes.keys()]);
    return { attempts: new Map((names.length > 0 ? names : [file.node]).map((name) => [name, failed])) };
  }
}

interface FileReading {
  /** By node. */
  readonly attempts: Map<string, Attempt>;
  readonly cluster?: string;
}

/** What one saved file says. A failure's message names the file. */
async function readInputFile(
  file: InputFile,
  context: Context,
): Promise<FileReading | { failure: ScanFailure }> {
  const name = file.path === '-' ? 'Standard input' : file.path;
  const parsed = await parse(file, context);
  if ('failure' in parsed)
    return { failure: { ...parsed.failure, message: `${name}: ${parsed.failure.message}` } };

  const { runs, cluster } = parsed;
  const attempts = new Map(runs.map((run) => [run.node ?? file.node, buildGoodRun(run, file)]));
  if (attempts.size < runs.length) {
    const message = `${name}: It holds node "${file.node}" both with and without a node_name. Name every section, or none.`;
    return { failure: { reason: 'no_results', message } };
  }
  if (runs.some(({ detectedVersion }) => isGuessedVersion(detectedVersion))) {
    context.log.warn(
      `${name}: kube-bench says that the cluster is version 1.18, which it also assumes when it cannot ask. If the cluster is newer, this is the wrong benchmark: run it again with --benchmark.`,
    );
  }
  return { attempts, cluster };
}

async function parse({ path, problem }: InputFile, { options, signal }: Context): Promise<Parsed> {
  if (problem) return { failure: { reason: 'log_unavailable', message: problem } };
  try {
    return await parseOutput(
      path === '-' ? process.stdin : createReadStream(path, { signal, highWaterMark: 256 * 1024 }),
      { maxBytes: options.maxLogSize },
    );
  } catch (error) {
    signal.throwIfAborted();
    return { failure: { reason: 'log_unavailable', message: `Cannot read it: ${getErrorMessage(error)}` } };
  }
}

function buildGoodRun({ scannedAt, image = '', results, answers }: NodeRun, file: InputFile): GoodRun {
  const time = scannedAt ?? file.modifiedAt ?? Date.now();
  const statuses = results.map(({ control, status }) => `${control.benchmark} ${control.id} ${status}`);
  const run = `${time}/${crc32(statuses.join())}`;
  return { run, templateHash: '', at: Math.min(time, Date.now()), image, results, answers };
}

function summarizeFile(file: InputFile, { attempts, cluster }: FileReading): ReadFile {
  const nodes = new Map([...attempts].map(([name, attempt]) => [name, summarizeAttempt(attempt)]));
  return { file, cluster, nodes, isBroken: [...attempts.values()].some((attempt) => 'failure' in attempt) };
}

function summarizeAttempt(attempt: Attempt): { at: number; fails: Map<string, boolean> } {
  const fails = new Map<string, boolean>();
  if ('failure' in attempt) return { at: 0, fails };
  for (const { control, status } of attempt.results)
    fails.set(control.target, fails.get(control.target) === true || status === 'FAIL' || status === 'ERROR');
  return { at: attempt.at, fails };
}

/** Why the later file may be no rerun of the earlier, and what to do. */
function explainClash(node: string, earlier: ReadFile, later: ReadFile): string | undefined {
  const [one, other] = [earlier.file, later.file];
  // A folder for each node, with the same file name in all, is as likely as a folder for each day.
  if (one.node === node && other.node === node && dirname(one.path) !== dirname(other.path))
    return 'If they are different nodes, name each file after its node.';
  for (const [target, fails] of earlier.nodes.get(node)?.fails ?? []) {
    if (fails && !later.nodes.get(node)?.fails.has(target))
      return `The later file lacks the target ${target}, which fails in the earlier one. Put both runs in one file.`;
  }
  return undefined;
}

/** Every cluster has a `_cluster`, and many a `worker-1`. One would replace the other. */
function requireOneCluster(sources: ReadFile[]): string | undefined {
  const named = sources.filter(({ cluster }) => cluster !== undefined);
  const [one] = named;
  const other = named.find(({ cluster }) => cluster !== one?.cluster);
  if (!one || !other) return one?.cluster;
  throw new ExpectedError(
    `${one.file.path} is of cluster "${one.cluster}", and ${other.file.path} of cluster "${other.cluster}". Give --input one cluster at a time.`,
  );
}

function isSameList(sources: ReadFile[], others: ReadFile[] = []): boolean {
  return sources.length === others.length && sources.every((source, index) => source === others[index]);
}
