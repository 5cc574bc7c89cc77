import { chmodSync, mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createScratch } from '../../tools/sandbox/scratch.js';

// One for the file, since each costs a process. Some tests run a command as another user.
const scratch = createScratch('test');
chmodSync(scratch.path, 0o711);

/** A folder that holds these files, and goes when the test file ends. */
export function tempFolder(files: Record<string, string | Uint8Array> = {}): string {
  const path = mkdtempSync(`${scratch.path}/`);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  }
  return path;
}

export function tempFile(name: string, content: string | Uint8Array): string {
  return join(tempFolder({ [name]: content }), name);
}
