import type { KubeContext } from '../../core/kube/api.js';
import type { ScanNode } from '../../core/model/node.js';

export interface Diagnosis {
  readonly check: string;
  readonly level: 'ok' | 'warn' | 'fail';
  readonly message: string;
  /** What to do. `doctor --json` and the log print it under this name. */
  readonly cure?: string;
}

/** The installation that is looked at. */
export interface DoctorContext extends Pick<KubeContext, 'api' | 'namespace' | 'options' | 'signal'> {
  /** The caller is the daemon, and so needs the daemon's permissions. */
  readonly serving: boolean;
  /** With their skip reasons, where the caller has them already. */
  readonly nodes?: readonly ScanNode[];
}

/** A diagnosis, before it is filed under its check. */
export type DoctorFinding = Omit<Diagnosis, 'check'>;

/** What a check returns. Undefined is where it has nothing to say. */
export type Findings = DoctorFinding | undefined | readonly (DoctorFinding | undefined)[];

export function fileUnder(check: string, findings: Findings): Diagnosis[] {
  return [findings].flat().flatMap((finding) => (finding ? { check, ...finding } : []));
}

export const ok = (message: string): DoctorFinding => ({ level: 'ok', message });
export const warn = (message: string, cure: string): DoctorFinding => ({ level: 'warn', message, cure });
export const fail = (message: string, cure: string): DoctorFinding => ({ level: 'fail', message, cure });
