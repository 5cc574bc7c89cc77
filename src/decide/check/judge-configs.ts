import { UsageError } from '../../core/model/errors.js';
import { noEvidence } from '../../core/model/result.js';
import { toOneLine } from '../../core/model/text.js';
import { isDoubt, type ProcessFacts, type Program, type Setting } from '../rules/facts.js';
import type { SettingRule } from '../rules/rule.js';
import { settingRules, settingsInUse } from '../rules/rules.js';
import { parseCommandLine } from '../sources/flags.js';
import { createSettingReader, parseOrigin, readField } from '../sources/process.js';
import { applyRule } from '../verdicts/apply-rule.js';
import type { BenchmarkControls } from './benchmarks.js';
import { bottlerocketKind, configSections, type ConfigSection } from './config-kinds.js';
import type { ManifestDocument, ManifestFault } from './manifest.js';

/** A program as a file sets it. */
interface ConfiguredProcess extends ProcessFacts {
  readonly program: Program;
  /** The path in the file of a setting's flag or field, if the file has that. */
  readonly locate: (setting: Setting, isFlag?: boolean) => string[] | undefined;
}

const thisFile = 'this-file';
const forms: Partial<Record<Setting['type'], RegExp>> = {
  boolean: /^(?:true|false)?$/,
  gate: /^(?:true|false)?$/,
  number: /^-?\d*$/,
};

export function isConfig({ group, kind }: ManifestDocument): boolean {
  return configSections.has(`${group}/${kind}`);
}

/** Judges what a file sets. What it leaves out may be set elsewhere, and is no fault of this file. */
export function judgeConfig(manifest: ManifestDocument, controls: BenchmarkControls): ManifestFault[] {
  const { file, group, kind, findLine } = manifest;
  const sections = configSections.get(`${group}/${kind}`) ?? [];
  const configured = sections.map((section) => describeProcess(manifest, section));
  const stock = sections.map((section) => describeProcess({ ...manifest, value: {} }, section));
  const object = { namespace: '', kind, name: '', subject: '' };

  return settingRules.flatMap((rule) => {
    const [control] = controls.get(rule.name) ?? [];
    const process = configured.find(({ program }) => program === rule.program);
    if (!control || !process) return [];
    const findFailure = (processes: ConfiguredProcess[]): string | undefined => {
      const scanned = { control, status: 'PASS', auditError: false, evidence: noEvidence } as const;
      const result = applyRule(rule, scanned, (name) => processes.filter(({ program }) => program === name));
      return result && !isDoubt(result) && result.status !== 'PASS' ? result.evidence.actual : undefined;
    };
    const evidence = findFailure(configured);
    // A list that lacks an item sets nothing, unless it has replaced one that had it.
    if (!evidence || (rule.patch?.verb === 'add' && findFailure(stock))) return [];
    for (const setting of rule.reads.filter(({ program }) => program === rule.program)) {
      const origin = parseOrigin(setting, evidence);
      const path = origin && process.locate(setting, origin.isFlag);
      if (!path) continue;
      const detail = explainFailure(rule, setting, evidence, kind);
      return { file, line: findLine(path), rule: rule.name, severity: rule.severity, ...object, detail };
    }
    return [];
  });
}

/** A kubelet's rules name its fields. But a flag wins over the field, and Bottlerocket has names of its own. */
function explainFailure(
  { program, fix }: SettingRule,
  setting: Setting,
  evidence: string,
  kind: string,
): string {
  const text = `${evidence.replace(new RegExp(`,? in ${thisFile}`), '')}. ${fix}`;
  const flag = program === 'kubelet' && parseOrigin(setting, evidence)?.isFlag && `--${setting.flag}`;
  const name = kind === bottlerocketKind ? setting.bottlerocket : flag;
  if (!name || !setting.field) return text;
  return text.replaceAll(setting.field, name).replace(/,? in the kubelet's configuration/, '');
}

function describeProcess(manifest: ManifestDocument, section: ConfigSection): ConfiguredProcess {
  const { program, stock = [] } = section;
  const given = readFields(manifest, section);
  const fields = new Map([...given].map(([{ field = '' }, text]) => [field, text]));
  const flags = readFlags(manifest, section);
  const flagPaths = new Map<string, string[]>();
  for (const { path, args } of flags)
    for (const name of parseCommandLine(args, new Set()).values.keys()) flagPaths.set(name, path);
  const hasFile = program === 'kubelet' || program === 'kube-proxy';
  const read = createSettingReader({
    program,
    args: [
      ...stock.filter((flag) => !flagPaths.has(flag.slice(2, flag.indexOf('=')))),
      ...flags.flatMap(({ args }) => args),
      ...(hasFile ? [`--config=${thisFile}`, '--config-dir='] : []),
    ],
    environment: new Map(),
    witness: { name: 'host', audit: '' },
    readConfig: (path) =>
      path === thisFile ? [{ path, fields }] : { blind: `${path} is not in the input.` },
  });
  const locate: ConfiguredProcess['locate'] = (setting, isFlag) => {
    if (isFlag) return flagPaths.get(setting.type === 'gate' ? 'feature-gates' : (setting.flag ?? ''));
    return given.has(setting) ? section.locateField?.(setting)?.split('.') : undefined;
  };
  return { program, read, listFiles: () => undefined, locate };
}

/** `rotateCertificates: ${ROTATE}` is not known to be true, so it is refused. */
function readFields(
  { file, value, findLine }: ManifestDocument,
  section: ConfigSection,
): Map<Setting, string> {
  const fields = new Map<Setting, string>();
  for (const setting of settingsInUse.filter(({ program }) => program === section.program)) {
    const path = section.locateField?.(setting)?.split('.');
    const text = path && readField(value, path);
    if (!path || text === undefined) continue;
    if (text.includes('${') || forms[setting.type]?.test(text) === false)
      throw new UsageError(
        `${toOneLine(file)}, line ${findLine(path)}: ${path.join('.')} cannot be judged. Give it the value that the node will get.`,
      );
    fields.set(setting, text);
  }
  return fields;
}

/** kubeadm's v1beta3 has a map of flags, its v1beta4 a list of names and values, and nodeadm a list of words. */
function readFlags(
  { value }: ManifestDocument,
  { flags }: ConfigSection,
): { path: string[]; args: string[] }[] {
  if (!flags) return [];
  const path = flags.split('.');
  const given = path.reduce((parent: unknown, key) => (parent as typeof value | undefined)?.[key], value);
  return Object.entries(given && typeof given === 'object' ? given : {}).map(([key, entry]) => {
    const whole = readField(entry, []) ?? '';
    const [name, text = ''] = Array.isArray(given)
      ? [readField(entry, ['name']), readField(entry, ['value'])]
      : [key, whole];
    return {
      path: [...path, key],
      args: name === undefined ? whole.trim().split(/\s+/) : [`--${name}=${text}`],
    };
  });
}
