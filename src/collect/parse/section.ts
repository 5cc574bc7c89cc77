import type { Result } from '../../core/model/result.js';

/** One target's results on one node: an element of kube-bench's `Controls`. */
export class Section {
  node?: string;
  scannedAt?: number;
  image?: string;
  readonly results: Result[] = [];
  /** PASSes that rest on kubectl and show no error, which proves little where another was refused. */
  readonly kubectlPasses: Result[] = [];
  kubectlRefused = false;
  /** Why it cannot be used, if so. It matters only if its run is the one that counts. */
  flaw?: string;

  constructor(
    readonly chapter: string,
    readonly target: string,
  ) {}
}
