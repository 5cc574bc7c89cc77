import { realpath, stat, writeFile } from 'node:fs/promises';
import prettyMs from 'pretty-ms';
import { ExpectedError, getErrorCode } from '../../core/model/errors.js';
import { writeAtomically } from '../../keep/store/atomic-file.js';
import { mapLazily, type Block } from '../../show/document/blocks.js';
import { batchChunks, renderFormat, type Chunks, type Format } from '../../show/document/formats.js';
import { render, type Terminal } from '../../show/document/terminal.js';

const causes: Record<string, string> = {
  ENOENT: 'its folder does not exist',
  ENOTDIR: 'its folder is a file',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
};

export function printDocument(blocks: Block[]): Promise<void> {
  return writeOutput(batchChunks(render(blocks, detectTerminal())));
}

export function printJsonLines(items: readonly object[]): Promise<void> {
  return writeOutput(batchChunks(mapLazily(items, (item) => `${JSON.stringify(item)}\n`)));
}

/** A path of `-` is standard output. */
export function writeFormat<Source>(format: Format<Source>, source: Source, path: string): Promise<void> {
  return writeOutput(renderFormat(format, source, path === '-' ? detectTerminal() : undefined), path);
}

/** `37m`, and never less than `1s`. */
export function formatAge(time: string, now: number): string {
  return prettyMs(Math.max(1000, now - Date.parse(time)), { compact: true });
}

function detectTerminal({ isTTY, columns } = process.stdout): Terminal | undefined {
  return isTTY ? { columns: columns || 100, color: process.stdout.hasColors() } : undefined;
}

export async function writeOutput(chunks: Chunks, path = '-'): Promise<void> {
  // /dev/stdout may lead to a file that the shell is appending to, which must not be replaced.
  if (path === '-' || path === '/dev/stdout') return writeToStdout(chunks);
  try {
    const target = await realpath(path).catch(() => path);
    const existing = await stat(target).catch(() => undefined);
    // A pipe or a device is written to, not replaced.
    if (existing && !existing.isFile()) await writeFile(target, chunks);
    else await writeAtomically(target, chunks, existing?.mode ?? 0o666);
  } catch (error) {
    const cause = causes[getErrorCode(error) ?? ''];
    throw cause ? new ExpectedError(`Could not write ${path}: ${cause}.`) : error;
  }
}

async function writeToStdout(chunks: Chunks): Promise<void> {
  for await (const chunk of chunks) {
    const error = await new Promise((resolve) => process.stdout.write(chunk, resolve));
    const code = getErrorCode(error);
    // `| head` has seen enough.
    if (code === 'EPIPE') return;
    if (error) throw new ExpectedError(`Could not write the output: ${causes[code ?? ''] ?? code}.`);
  }
}
