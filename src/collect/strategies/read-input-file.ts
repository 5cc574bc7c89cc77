import { createReadStream } from 'node:fs';
import { crc32 } from 'node:zlib';
import type { Context } from '../../core/config/context.js';
import type { Attempt, GoodRun, ScanFailure } from '../../core/model/attempt.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { isGuessedVersion } from '../../decide/verdicts/benchmark.js';
import type { NodeRun } from '../parse/node-run.js';
import { parseOutput, type Parsed } from '../parse/parse-output.js';
import type { InputFile } from './input-files.js';

export interface FileReading {
  /** By node. */
  readonly attempts: Map<string, Attempt>;
  readonly cluster?: string;
}

/** What one saved file says. A failure's message names the file. */
export async function readInputFile(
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
