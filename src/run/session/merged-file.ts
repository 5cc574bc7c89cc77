import { mkdir } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../../core/model/errors.js';
import type { ReadEvidence } from '../../core/model/result.js';
import { write as kubeBenchReport } from '../../show/report/formats/kube-bench.js';
import { writeAtomically } from '../../keep/store/atomic-file.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';

/** Returns what went wrong, if anything did. */
export async function writeMergedFile(
  path: string,
  view: ClusterView,
  evidence: ReadEvidence,
): Promise<string[]> {
  try {
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeAtomically(path, kubeBenchReport({ view, evidence }), 0o600);
    return [];
  } catch (error) {
    return [`Cannot write the merged file (${messageOf(error)}). Check --merged-file.`];
  }
}
