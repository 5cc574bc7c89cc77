import { controlKey } from '../../core/model/control.js';
import { Section, type Printed } from './section.js';

/**
 * What still counts of one node's runs, oldest first. A later run replaces only what it checked again,
 * so runs of different targets or checks add up.
 */
export function withoutReplaced(runs: readonly Printed[]): Printed[] {
  const isNewest = newestOfEachTarget(runs.flatMap(({ sections }) => sections));
  const laterTargets = new Map<string, Section>();
  const laterControls = new Set<string>();
  const kept: Printed[] = [];
  for (const [age, run] of runs.toReversed().entries()) {
    const sections = run.sections.filter(isNewest).flatMap((section) => {
      const later = laterTargets.get(section.target);
      return later ? restOf(section, later, laterControls) : [section];
    });
    if (sections.length > 0 || (age === 0 && run.sections.length === 0)) kept.unshift({ ...run, sections });
    if (age === runs.length - 1) break;
    for (const section of sections) {
      if (!laterTargets.has(section.target)) laterTargets.set(section.target, section);
      for (const { result } of section.entries) laterControls.add(controlKey(result.control));
    }
  }
  return kept;
}

function restOf(section: Section, later: Section, checkedAgain: ReadonlySet<string>): Section[] {
  // After an upgrade of the cluster, the same command picks another benchmark.
  const { detectedVersion } = section;
  if (detectedVersion && later.detectedVersion && detectedVersion !== later.detectedVersion) return [];
  const entries = section.entries.filter(({ result }) => !checkedAgain.has(controlKey(result.control)));
  return entries.length > 0
    ? [Object.assign(new Section(section.chapter, section.target), section, { entries })]
    : [];
}

/** Merged files that were joined hold a node more than once, in any order. */
function newestOfEachTarget(sections: readonly Section[]): (section: Section) => boolean {
  const newest = new Map<string, number>();
  for (const { target, scannedAt } of sections)
    newest.set(target, Math.max(scannedAt || 0, newest.get(target) ?? 0));
  return ({ target, scannedAt }) => !scannedAt || scannedAt === newest.get(target);
}
