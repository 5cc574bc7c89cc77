import type { Result } from '../../core/model/result.js';
import { isFailing } from '../../core/model/status.js';
import { isDoubt, type Doubt, type Setting } from '../rules/facts.js';
import { kubeletConfig } from '../rules/kubelet.js';
import { findSettingRule } from '../rules/rules.js';
import { observeEvidence } from '../sources/evidence/evidence.js';
import type { ScannerEntry } from '../sources/source.js';

/** Finds the audits that show no error of their own, but that the run as a whole gives away. */
export function createDoubtFinder(
  entries: readonly ScannerEntry[],
): (entry: ScannerEntry) => Doubt | undefined {
  const signs = entries.flatMap((entry) => entry.signs ?? []);
  if (signs.length === 0) return () => undefined;
  const missingPrograms = new Set(signs.flatMap(({ missingProgram }) => missingProgram ?? []));
  const missedFiles = new Set(entries.map(({ result }) => findMissedFile(result)));
  const wasRefused = signs.some(({ refused }) => refused);
  const wasAnswered = signs.some((one) => one.asksCluster && !one.hidesErrors && !one.failed);
  const lacksKubelet = signs.some((one) => one.lacksKubelet);

  return (entry) => {
    const { result } = entry;
    const { audit, actual } = result.evidence;
    const program =
      missingPrograms.size > 0 && audit.match(/[\w./-]+/g)?.find((word) => missingPrograms.has(word));
    if (program) return { blind: `Its audit needs ${program}, which did not work in this run.` };
    // kube-bench fails a file that it did not find, which says nothing of its mode or owner.
    const hasFoundNothing = audit !== '' && actual === '' && isFailing(result.status, result.control);
    if (hasFoundNothing && findSettingRule(result.rule)?.files)
      return { blind: 'Its file was not found, so nothing was checked. It may not be mounted.' };
    if (audit.includes('journalctl') && actual.trim() === '')
      return { unproven: 'Its audit searched the journal, and found no line to check.' };

    if (entry.signs?.asksCluster && wasRefused)
      return { unproven: 'The API server did not answer other audits of this run.' };
    if (entry.signs?.asksCluster && !wasAnswered)
      return {
        unproven:
          "Its audit hides kubectl's errors, and nothing in this run shows that kubectl was answered.",
      };

    // Some benchmarks pass a missing file on purpose. That holds only if the scanner could have seen it.
    if (actual.startsWith('Directory not found'))
      return { unproven: 'Its directory was not found, so nothing was checked. It may not be mounted.' };
    if (actual.trim() === 'File not found') {
      if (lacksKubelet) return { unproven: 'Its file was not found, in a run that found no kubelet either.' };
      const file = findTestedFile(result);
      if (file && missedFiles.has(file))
        return { unproven: `${file} was not found, and another control needs it. It may not be mounted.` };
    }
    return doubtOwners(result) ?? doubtKubeletFile(entry, entries);
  };
}

function findMissedFile(result: Result): string | undefined {
  return result.status === 'FAIL' && result.evidence.actual === '' ? findTestedFile(result) : undefined;
}

function findTestedFile({ evidence }: Result): string | undefined {
  return /test -e (\/[^\s;]+)/.exec(evidence.audit)?.[1];
}

/** kube-bench is content with one file of many that has the right owner. */
function doubtOwners({ evidence: { actual, expected } }: Result): Doubt | undefined {
  const [, owner] = /^'(\w+:\w+)' is present$/.exec(expected) ?? [];
  return owner && actual.match(/^[\w-]+:[\w-]+$/gm)?.some((line) => line !== owner)
    ? { unproven: 'kube-bench passed it, but its own evidence says otherwise.' }
    : undefined;
}

/** A control that has no rule may rest on the kubelet's file too. It is in doubt where any setting there would be. */
function doubtKubeletFile(entry: ScannerEntry, run: readonly ScannerEntry[]): Doubt | undefined {
  const { control, evidence, rule } = entry.result;
  const isAboutKubelet = control.target === 'node' && evidence.audit.includes('kubelet');
  if (rule !== undefined || !isAboutKubelet || !evidence.expected.includes("'{")) return undefined;
  const anySetting: Setting = { program: 'kubelet', type: 'text', flag: 'unknown', file: kubeletConfig };
  return observeEvidence('kubelet', { entry, run })
    .map((process) => process.read(anySetting))
    .find(isDoubt);
}
