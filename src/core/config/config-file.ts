import { dirname, resolve } from 'node:path';
import { getErrorCode, getErrorMessage, UsageError } from '../model/errors.js';
import { isMapping } from '../model/maps.js';
import { findOptionDoc, optionNames, type GivenOption, type OptionName } from './options.js';
import { findNearest } from './problems.js';
import { parseYaml, readYamlText } from './yaml-file.js';

export async function readConfigFile(file: string): Promise<GivenOption[]> {
  const text = await readYamlText(file, (error) => {
    const cause = getErrorCode(error) === 'EISDIR' ? 'it is a folder' : getErrorMessage(error);
    return `Cannot read the config file ${file} (${cause}). Check the path given to --config.`;
  });
  const document = parseYaml(text, file);
  if (document.value === null) return [];
  if (!isMapping(document.value))
    throw new UsageError(`${file} must hold one "option: value" a line, such as "ttl: 1h".`);

  const seen = new Set<OptionName>();
  return Object.entries(document.value).flatMap(([key, value]) => {
    const origin = `${file}:${document.findLine([key]) ?? 1}: ${key}`;
    const name = optionNames.find(
      (option) => option.toLowerCase() === key.toLowerCase().replace(/[-_ ]/g, ''),
    );
    if (!name)
      throw new UsageError(`${origin} is not an option. Did you mean ${findNearest(key, optionNames)}?`);
    if (seen.has(name)) throw new UsageError(`${origin} sets ${name} a second time. Remove one of the two.`);
    seen.add(name);
    return value === null || value === ''
      ? []
      : [{ name, origin, value: isPath(name) ? resolveBeside(file, value) : value }];
  });
}

function isPath(name: OptionName): boolean {
  return ['file', 'folder', 'path', 'place'].includes(findOptionDoc(name).argument ?? '');
}

function resolveBeside(file: string, value: unknown): unknown {
  if (Array.isArray(value)) return value.map((one) => resolveBeside(file, one));
  return typeof value === 'string' && !/^(-$|s3:\/\/)/.test(value) ? resolve(dirname(file), value) : value;
}
