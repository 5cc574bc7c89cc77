import type { Answers } from '../../core/model/attempt.js';
import type { ScannerEntry } from '../../decide/sources/source.js';

/** One target's results on one node: an element of kube-bench's `Controls`. */
export class Section {
  /** These four are in a merged file: `node_name`, `cluster_name`, `scanned_at` and `scanner_image`. */
  node?: string;
  cluster?: string;
  scannedAt?: number;
  image?: string;
  /** When its run's last line was logged, in a log read with `--timestamps`. */
  loggedAt?: number;
  /** In our own export. */
  answers: Answers = {};
  /** What kube-bench chose the benchmark by. Absent where it was told which to use. */
  detectedVersion?: string;
  entries: ScannerEntry[] = [];
  /** Why it cannot be used, if so. It matters only if its run is the one that counts. */
  flaw?: string;
  /** It stands for what is left of a section. Its chapter is empty where too little is left to tell. */
  isCut = false;

  constructor(
    readonly chapter: string,
    readonly target: string,
  ) {}
}

/** One node's sections that were printed together. */
export type Run = readonly Section[];
