import type { Result } from './result.js';

export const failureReasons = [
  'image_pull',
  'admission',
  'pod_failed',
  'timeout',
  'no_results',
  'truncated',
  'too_large',
  'log_unavailable',
  'forbidden',
  'no_template',
  'no_room',
  'incomplete',
  'source_lost',
  'api',
  'wrong_benchmark',
] as const;
export type FailureReason = (typeof failureReasons)[number];

/** Why a scan gave no result. The message says what to do, and holds no evidence. */
export interface ScanFailure {
  readonly reason: FailureReason;
  readonly message: string;
}

/** What a collector brings back for one node. */
export type Attempt = GoodRun | FailedRun;

/** What a scan is made from. A result of another recipe is due. */
export interface Recipe {
  /** Empty where there is no template. */
  readonly templateHash: string;
  /** The cluster-wide targets are left to `_cluster`. */
  readonly nodeTargetsOnly?: true;
}

export function isSameRecipe(a: Recipe, b: Recipe): boolean {
  return a.templateHash === b.templateHash && a.nodeTargetsOnly === b.nodeTargetsOnly;
}

/** Leaves out the other fields of a run or a record. */
export function pickRecipe({ templateHash, nodeTargetsOnly }: Recipe): Recipe {
  return { templateHash, ...(nodeTargetsOnly && { nodeTargetsOnly }) };
}

export interface Run extends Recipe {
  /** The same for everyone who saw this run, so that two processes that read the same Job store it once. */
  readonly run: string;
}

/** For each source of facts that a run has asked: `confirmed`, or why it gave nothing. */
export type Answers = Readonly<Record<string, string>>;

export interface GoodRun extends Run {
  readonly at: number;
  readonly image: string;
  readonly results: readonly Result[];
  readonly answers?: Answers;
}

export interface FailedRun extends Run {
  readonly failure: ScanFailure;
}

/** The host's answer to a scan that was given no access to it, on purpose. */
export const noHostAccess = 'no_access';

export function lacksHostAccess(scan: { readonly answers?: Answers } | undefined): boolean {
  return scan?.answers?.host === noHostAccess;
}

/** Nothing in the scan shows the kubelet's settings: it has neither host access nor the kubelet's reply. */
export function missesKubelet(scan: { readonly answers?: Answers }): boolean {
  return lacksHostAccess(scan) && scan.answers?.kubelet !== 'confirmed';
}
