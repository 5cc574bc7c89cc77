import { createRequire } from 'node:module';
import { findSubject } from '../../../core/model/decisive-lines.js';
import { tryParse } from '../../../core/model/errors.js';
import { productName } from '../../../core/model/names.js';
import type { Result } from '../../../core/model/result.js';
import {
  doubtProcess,
  isDoubt,
  type Doubt,
  type FileSet,
  type ProcessFacts,
  type Program,
  type Setting,
  type Witness,
} from '../../rules/facts.js';
import { kubelet, kubeletConfig, kubeletDropIns } from '../../rules/kubelet.js';
import { settingsInUse } from '../../rules/rules.js';
import { createSettingReader, readField, type ConfigFile } from '../process.js';
import type { Question, ScannerEntry } from '../source.js';
import { findProcesses, omitProcessLines, type SeenProcesses } from './command-lines.js';

const witness: Witness = { name: 'host', audit: "The command line in kube-bench's evidence" };
const hint = `Print the host's facts beside kube-bench's run: see "${productName} probe".`;

/** Where a kubelet's flags are not shown, these files tell that users' settings are kept in others. */
const layoutsWithDropIns = /\/etc\/kubernetes\/kubelet\/config\.json|\/var\/lib\/rancher\//;

/**
 * What kube-bench's own evidence shows. A command line in it decides. A file in it was chosen by kube-bench,
 * which may have chosen wrongly, so it only casts doubt.
 */
export function observeEvidence(
  program: Program,
  { entry, run }: Omit<Question, 'askWeaker'>,
): ProcessFacts[] {
  const { commandLines, partlyListed, etcdEnvironment } = findProcesses(run);
  const seen = commandLines.get(program);
  if (!seen) return [describeUnseen(program, entry, etcdEnvironment)];
  const processes = [...seen].map((line): ProcessFacts => {
    const read = createSettingReader({
      program,
      args: line.split(/\s+/),
      environment: etcdEnvironment,
      witness,
      readConfig(path, { flag, type }) {
        const readers = run.filter((other) => other.signs?.auditConfig.includes(path));
        if (readers.length > 0)
          return guessConfig(program, path, readers.includes(entry) ? entry : undefined);
        // Drop-ins are laid over a file that kube-bench may well have read.
        return type === 'folder'
          ? { unproven: `The ${program} also reads ${path}, and kube-bench does not. ${hint}` }
          : { blind: `${program} runs with --${flag}=${path}, and that file was not read. ${hint}` };
      },
    });
    return { read, listFiles: (set) => doubtFiles(program, set, read, entry.result) };
  });
  const unproven = `The evidence was cut, and may have listed another ${program}. ${hint}`;
  return partlyListed.has(program) ? [...processes, doubtProcess({ unproven })] : processes;
}

/** For a program whose command line no audit has printed. */
function describeUnseen(
  program: Program,
  entry: ScannerEntry,
  environment: SeenProcesses['etcdEnvironment'],
): ProcessFacts {
  const { actual, audit } = entry.result.evidence;
  const command = entry.signs?.auditConfig || audit;
  const isDropInLayout = program === 'kubelet' && layoutsWithDropIns.test(command);
  const dropIns = { unproven: `This kind of node keeps the kubelet's settings in drop-ins too. ${hint}` };
  const unseen = { blind: `Nothing in this run shows how ${program} is set. ${hint}` };

  function read(setting: Setting): ReturnType<ProcessFacts['read']> {
    const { file, flag } = setting;
    const isOnEveryNode = program === 'kubelet' || program === 'kube-proxy';
    if (isOnEveryNode && (!file || actual.includes(`--${flag}`))) return undefined;
    if (program === 'etcd' && environment?.size) {
      const input = { program, args: [], environment, witness, readConfig: () => unseen };
      const fact = createSettingReader(input)(setting);
      return isDoubt(fact) ? fact : { ...fact, isGuess: true };
    }
    if (isOnEveryNode || (file && /\bcat\b/.test(command))) {
      const guess = createSettingReader({
        program,
        args: [`--${file?.flag}=the file that kube-bench read`],
        witness,
        readConfig: (path) => guessConfig(program, path, entry),
      })(setting);
      return isDropInLayout && !isDoubt(guess) ? dropIns : guess;
    }
    // Old releases of kube-bench print no evidence, and some tools blank it, which says nothing either way.
    return actual.includes('=') ? unseen : undefined;
  }
  return {
    read,
    listFiles: ({ settings }) => (isDropInLayout && settings.includes(kubeletDropIns) ? dropIns : undefined),
  };
}

/** `entry` is the control whose evidence is the file, if the one that is being judged is. */
function guessConfig(program: Program, path: string, entry: ScannerEntry | undefined): ConfigFile[] | Doubt {
  const text = omitProcessLines(entry?.result.evidence.actual ?? '');
  if (program === 'kubelet') {
    if (/KubeletConfiguration[^]*\n---\n[^]*KubeletConfiguration/.test(text))
      return {
        unproven: "The kubelet's configuration has several parts, and kube-bench reads only the first.",
      };
    const isKubelets = /KubeletConfiguration|authentication|authorization|cgroupDriver|clusterDNS/.test(text);
    const { expected = '' } = entry?.result.evidence ?? {};
    const isOther =
      expected.startsWith("'{") && text !== '' && !isKubelets && !text.includes(findSubject(expected) ?? '');
    if (isOther || /^kind: Config$/m.test(text))
      return { blind: 'The file that kube-bench read is not a kubelet configuration.' };
  }
  const document = parseYamlOrNothing(text);
  const fields = settingsInUse.flatMap(({ field = '', ...setting }) => {
    const value = setting.program === program ? readField(document, field.split('.')) : undefined;
    return value === undefined ? [] : [[field, value] as const];
  });
  return [{ path, fields: new Map(fields), isGuess: true }];
}

function parseYamlOrNothing(text: string): unknown {
  // A scan that has the host's facts, or the kubelet's reply, never needs the library.
  const yaml = createRequire(import.meta.url)('yaml') as typeof import('yaml');
  return tryParse((): unknown => yaml.parse(text, { version: '1.1', uniqueKeys: false, logLevel: 'error' }));
}

/** Evidence has no mode or owner with a path beside it. It can show only that kube-bench missed a file in use. */
function doubtFiles(
  program: Program,
  { settings }: FileSet,
  read: ProcessFacts['read'],
  { evidence: { audit } }: Result,
): Doubt | undefined {
  const audited: string[] = audit.match(/(?<![\w$])\/(?!bin\/)[\w./-]+/g) ?? [];
  // Some audits work the path out from the process, and cannot be wrong about it.
  if (audited.length === 0 || /\bps\b/.test(audit)) return undefined;
  for (const setting of settings.filter((one) => one.program === program && one !== kubelet.staticPods)) {
    const named = read(setting);
    if (isDoubt(named)) return named;
    const path = named?.isGuess ? undefined : named?.value;
    if (path === undefined || audited.some((one) => `${path}/`.startsWith(one.replace(/\/?$/, '/'))))
      continue;
    const missed = `${program} runs with --${setting.flag}=${path}, and kube-bench looked at another file. ${hint}`;
    return settings.length > 1 && setting !== kubeletConfig ? { unproven: missed } : { blind: missed };
  }
  return undefined;
}
