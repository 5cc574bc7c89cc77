import { etcdConfig } from '../rules/etcd.js';
import { isDoubt, type Doubt, type Fact, type Program, type Setting, type Witness } from '../rules/facts.js';
import { kubeletDropIns } from '../rules/kubelet.js';
import { settingsInUse } from '../rules/rules.js';
import { normalize, parseCommandLine, resolveFlag } from './flags.js';

/** What a source has seen of a process. */
export interface ProcessInput {
  readonly program: Program;
  readonly args: readonly string[];
  /** Undefined where it could not be read. Only etcd is set through its environment. */
  readonly environment?: ReadonlyMap<string, string> | undefined;
  readonly witness: Witness;
  /** Gives the file at a path that `setting` names, or a folder's drop-ins in the order in which they apply. */
  readConfig(path: string, setting: Setting): readonly ConfigFile[] | Doubt;
}

export interface ConfigFile extends Pick<Fact, 'isGuess' | 'unproven'> {
  readonly path: string;
  /** By field. A drop-in's null takes back what the files before it have set. */
  readonly fields: ReadonlyMap<string, string | null>;
}

const valuedFlags = new Set(settingsInUse.flatMap(({ type, flag = '' }) => (type === 'boolean' ? [] : flag)));

/** Looks settings up as the program does, among its flags, its environment, its files and its defaults. */
export function createSettingReader(input: ProcessInput): (setting: Setting) => Fact | Doubt {
  const { program, witness: source } = input;
  const flags = parseCommandLine(input.args, valuedFlags);

  function read(setting: Setting): Fact | Doubt {
    const fromFlags = readFlag(setting);
    if (!setting.file) return fromFlags;
    // A kubelet's flags win over its files, even an empty one. Any other program's file takes the place of the flags.
    const isGiven = isDoubt(fromFlags) || fromFlags.isSet || flags.values.has(setting.flag ?? '');
    if (program === 'kubelet' && isGiven) return fromFlags;
    const main = listNamedFiles(setting.file);
    const dropIns = program === 'kubelet' ? listNamedFiles(kubeletDropIns) : [];
    if (isDoubt(main)) return main;
    if (isDoubt(dropIns)) return dropIns;
    return main.length + dropIns.length > 0
      ? readFiles(setting, [...main, ...dropIns], main.length > 0)
      : fromFlags;
  }

  function listNamedFiles(naming: Setting): readonly ConfigFile[] | Doubt {
    const path = readFlag(naming);
    if (isDoubt(path)) return path;
    return path.value === undefined ? [] : input.readConfig(path.value, naming);
  }

  function readFlag(setting: Setting): Fact | Doubt {
    const { type, flag = '', field } = setting;
    const name = type === 'gate' ? 'feature-gates' : flag;
    const label = type === 'gate' ? `--${name}=${flag}` : flag ? `--${flag}` : (field ?? '');
    if (flags.ambiguous.has(name))
      return {
        unproven: `${program} may take --${name} for the value of the flag before it. Give that flag a value.`,
      };
    const given = flags.values.get(name);
    const value = given && resolveFlag(setting, given);
    if (value !== undefined) return { value, isSet: true, evidence: `${label}=${value}`, source };
    if (program === 'etcd' && !given) {
      const variable = `ETCD_${flag.toUpperCase().replaceAll('-', '_')}`;
      const set = normalize(type, input.environment?.get(variable) ?? '');
      if (set !== undefined) return { value: set, isSet: true, evidence: `${variable}=${set}`, source };
      // An etcd that is given flags would ignore them all beside a file.
      if (!input.environment && !(setting === etcdConfig && flags.values.size > 0))
        return { unproven: `${label} may be set in etcd's environment, which could not be read.` };
    }
    return describeUnset(`${label} is not set`, setting.defaultWithoutFile ?? setting.default);
  }

  function readFiles(setting: Setting, files: readonly ConfigFile[], hasMainFile: boolean): Fact {
    const { type, field = '' } = setting;
    const trust = {
      isGuess: files.some(({ isGuess }) => isGuess),
      unproven: files.find((one) => one.unproven)?.unproven,
    };
    const file = files.findLast(({ fields }) => fields.has(field));
    const text = file?.fields.get(field) ?? '';
    // In a file, a duration of zero stands for the default.
    const value = type === 'duration' && !/[1-9]/.test(text) ? undefined : text || undefined;
    if (value !== undefined)
      return { value, isSet: true, evidence: `${field}: ${value}, in ${file?.path}`, source, ...trust };
    const fallback = hasMainFile || file ? setting.default : (setting.defaultWithoutFile ?? setting.default);
    const place = `${files[0]?.path}${files.length > 1 ? ' or its drop-ins' : ''}`;
    return { ...describeUnset(`${field} is not set in ${place}`, fallback), ...trust };
  }

  function describeUnset(words: string, value: string | undefined): Fact {
    const evidence = value === undefined ? words : `${words}, and defaults to ${value}`;
    return { value, isSet: false, evidence, source };
  }

  return read;
}

/** Where a setting has its value from. With neither `isFlag` nor `file`, that is not known. */
export interface Origin {
  readonly value: string | undefined;
  readonly isFlag?: boolean;
  readonly file?: string | undefined;
}

/** Reads back the evidence that the reader above writes. Undefined where it is about another setting. */
export function parseOrigin({ type, flag, field }: Setting, evidence: string): Origin | undefined {
  for (const line of evidence.split('; ').toReversed()) {
    const [, name, value] =
      /^--([\w-]+)(?:=(.*)| is not set.*)$/.exec(
        type === 'gate' ? line.replace('feature-gates=', '') : line,
      ) ?? [];
    if (name !== undefined && name === flag) return { value, isFlag: true };
    const [, key, held, file, emptyFile] =
      /^([\w.-]+)(?:: (.*?)(?:, in (.*))?| is not set in (.*?)(?: or its drop-ins)?(?:, and defaults .*)?)$/.exec(
        line,
      ) ?? [];
    if (key !== undefined && key === field) return { value: held, file: file ?? emptyFile };
  }
  return undefined;
}

/** The text of a field in a parsed file, with commas between a list's items. Undefined where it is missing. */
export function readField(document: unknown, keys: readonly string[]): string | undefined {
  const value = keys.reduce((parent, key) => (parent as Record<string, unknown> | null)?.[key], document);
  const items = [value].flat().filter((item) => item !== undefined && typeof item !== 'object');
  return items.length > 0 ? items.join(',') : undefined;
}
