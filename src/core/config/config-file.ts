import { createReadStream } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { codeOf, messageOf, UsageError } from '../model/errors.js';
import { decodeText, parseYaml } from './yaml-file.js';
import { docOf, optionNames, type OptionName, type Setting } from './options.js';
import { nearest } from './problems.js';

const largestFile = 1024 * 1024;

export async function readConfigFile(file: string): Promise<Setting[]> {
  const bytes = await buffer(createReadStream(file, { end: largestFile })).catch((error: unknown) => {
    const cause = codeOf(error) === 'EISDIR' ? 'it is a folder' : messageOf(error);
    throw new UsageError(`Cannot read the config file ${file} (${cause}). Check the path given to --config.`);
  });
  if (bytes.length > largestFile) throw new UsageError(`${file} is over 1 MiB, too large for a config file.`);

  const document = parseYaml(decodeText(bytes), file);
  if (document.value === null) return [];
  if (typeof document.value !== 'object' || Array.isArray(document.value)) {
    throw new UsageError(`${file} must hold one "option: value" a line, such as "ttl: 1h".`);
  }

  const seen = new Set<OptionName>();
  return Object.entries(document.value as Record<string, unknown>).flatMap(([key, value]) => {
    const origin = `${file}:${document.lineOf([key]) ?? 1}: ${key}`;
    const name = optionNames.find(
      (option) => option.toLowerCase() === key.toLowerCase().replace(/[-_ ]/g, ''),
    );
    if (!name) throw new UsageError(`${origin} is not an option. Did you mean ${nearest(key, optionNames)}?`);
    if (seen.has(name)) throw new UsageError(`${origin} sets ${name} a second time. Remove one of the two.`);
    seen.add(name);
    return value === null || value === ''
      ? []
      : [{ name, origin, value: isPath(name) ? beside(file, value) : value }];
  });
}

function isPath(name: OptionName): boolean {
  return ['file', 'folder', 'path'].includes(docOf(name).argument ?? '');
}

function beside(file: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((one) => beside(file, one));
  return typeof value === 'string' && value !== '-' ? resolve(dirname(file), value) : value;
}
