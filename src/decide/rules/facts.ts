import type { Outcome } from '../../core/model/result.js';

/** The programs that rules judge, each with the words by which an audit or a remedy names it. */
export const programs = {
  'kube-apiserver': /api[- ]?server/i,
  'kube-controller-manager': /controller/i,
  'kube-scheduler': /scheduler/i,
  etcd: /etcd/i,
  kubelet: /kubelet|k3s/i,
  'kube-proxy': /proxy/i,
};
export type Program = keyof typeof programs;

/** How a program is told one thing. Rules declare the settings that they read, and sources look them up. */
export interface Setting {
  readonly program: Program;
  /**
   * A `list` adds up over repeated flags, and a `gate` is one entry of `--feature-gates`. Of a `path`, the mode
   * and owner are collected; of a `folder`, also those of its files; of a `ca`, also those of the files beside it.
   */
  readonly type: 'boolean' | 'number' | 'duration' | 'text' | 'list' | 'gate' | 'path' | 'folder' | 'ca';
  /** Its flag, without the dashes. For a gate, the gate's name. */
  readonly flag?: string;
  /** The setting that names the configuration file which may hold this one. */
  readonly file?: Setting;
  /** Its path in that file, with dots between the keys. Beside a `query`, its name in evidence. */
  readonly field?: string;
  /** A jq filter that reads it from the file, where a path does not do. What it gives is printed in a pod's log. */
  readonly query?: string;
  /** What holds while the setting is unset. */
  readonly default?: string;
  /** What holds instead in a kubelet that has no `--config`. */
  readonly defaultWithoutFile?: string;
  /** `/configz` leaves the setting out while it is zero. Any other setting that is missing there is unknown. */
  readonly omitEmpty?: true;
  /** What `/configz` shows both for a setting that is unset and for one that was set so. */
  readonly ambiguousInConfigz?: RegExp;
  /** The program reads the file that this setting names again whenever it changes. */
  readonly isReloaded?: true;
  /** Its key under `settings.kubernetes`, for the few settings that Bottlerocket offers. */
  readonly bottlerocket?: string;
}

/** Gives a short way to declare the flags of one program. */
export function bindProgram(
  program: Program,
): (type: Setting['type'], flag: string, more?: Partial<Setting>) => Setting {
  return (type, flag, more) => ({ program, type, flag, ...more });
}

/** The same for the settings that have both a flag and a field in the file that `file` names. */
export function bindConfigFile(
  file: Setting,
): (type: Setting['type'], flag: string, field: string, more?: Partial<Setting>) => Setting {
  return (type, flag, field, more) => ({ program: file.program, type, flag, file, field, ...more });
}

/** A setting as its program really has it. */
export interface Fact {
  /** The default, where the setting is unset. A list has commas between its items. */
  readonly value: string | undefined;
  readonly isSet: boolean;
  /** One line that gives the value, and where it came from. */
  readonly evidence: string;
  readonly source: Witness;
  /** The fact is from a file that kube-bench chose. It may cast doubt on a PASS, and decides nothing. */
  readonly isGuess?: boolean | undefined;
  /** Why the fact may fail a rule, but not pass it. */
  readonly unproven?: string | undefined;
  /** Gives the evidence of the flag or file behind a fact whose own source does not show it. */
  readonly locate?: () => string | undefined;
}

/** Who vouches for a fact. */
export interface Witness {
  readonly name: Exclude<NonNullable<Outcome['decidedBy']>, 'objects'>;
  /** Stands where kube-bench's results have their audit command. */
  readonly audit: string;
}

/** Why a verdict cannot be trusted. `blind`: the audit did not look at all. `unproven`: only a PASS is in doubt. */
export type Doubt = { readonly blind: string } | { readonly unproven: string };

/** The files that a control is about. */
export interface FileSet {
  /** The files that these settings name, and those that are collected with them. */
  readonly settings: readonly Setting[];
  /** Files and folders that no setting names, as the kubelet sees them. Those that are not there do not count. */
  readonly paths?: readonly string[];
  /** Of a CA, a folder, and the files found with them, only those with such a path count. That of a folder ends in `/`. */
  readonly names?: RegExp;
}

export interface FileFact {
  readonly path: string;
  /** In octal. */
  readonly mode: string;
  /** `root:root`. A number stands for an account whose name is unknown. */
  readonly owner: string;
  /** Of a CA's content. */
  readonly digest?: string | undefined;
  readonly source: Witness;
}

/** What is known of one running program. Each answer is undefined where nothing speaks for or against kube-bench's. */
export interface ProcessFacts {
  read(setting: Setting): Fact | Doubt | undefined;
  listFiles(set: FileSet): readonly FileFact[] | Doubt | undefined;
}

export function isDoubt(answer: object | undefined): answer is Doubt {
  return answer !== undefined && ('blind' in answer || ('unproven' in answer && !('value' in answer)));
}

/** A process of which only this is known. */
export function doubtProcess(doubt: Doubt | undefined): ProcessFacts {
  return { read: () => doubt, listFiles: () => doubt };
}
