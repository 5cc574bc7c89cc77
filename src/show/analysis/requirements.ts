import type { ControlRef } from '../../core/model/record.js';
import { toControlRef } from '../../core/model/same-control.js';
import { compareMarks, toStatus, type ShownStatus } from '../../core/model/status.js';
import { formatFirstFew } from '../../core/model/text.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { coversControl } from '../../decide/waivers/covers.js';
import type { MappedRequirement } from '../../decide/waivers/mapping-file.js';
import { describeControl, describeTitle } from '../contract/describe.js';
import type { ControlJson, TitledControl } from '../contract/schemas.js';
import { getMark } from '../contract/words.js';
import { describeCoverage } from './coverage.js';

/** A requirement as it stands now. */
export interface RequirementJson {
  id: string;
  title: string;
  /** The worst of its controls. INCOMPLETE is a PASS that leaves out a node, or one of the names that it lists. */
  status: ShownStatus | 'INCOMPLETE' | 'NOT_COVERED';
  covered: boolean;
  controls: (TitledControl & Pick<ControlJson, 'status'>)[];
  /** Its rules and control ids that match no control. */
  unmatched: string[];
}

export function describeRequirements(
  requirements: readonly MappedRequirement[],
  view: ClusterView,
): RequirementJson[] {
  const { whole } = describeCoverage(view, 0);
  return requirements.map((requirement) => {
    const { matched, unmatched } = matchRequirement(requirement, view.controls, (one) => [toControlRef(one)]);
    const [worst] = matched.map(describeControl).map(getMark).sort(compareMarks);
    const isIncomplete = worst === 'PASS' && (unmatched.length > 0 || !whole);
    return {
      id: requirement.id,
      title: requirement.title,
      status: !worst ? 'NOT_COVERED' : isIncomplete ? 'INCOMPLETE' : toStatus(worst),
      covered: worst !== undefined,
      controls: matched.map((one) => ({
        ...describeTitle(one.control),
        status: describeControl(one).status,
      })),
      unmatched,
    };
  });
}

/** `benchmark` says whose ids `controls` are. Without `controls`, it narrows the rules. */
export function matchRequirement<Item>(
  { rules = [], controls = [], benchmark }: MappedRequirement,
  items: readonly Item[],
  listRefs: (item: Item) => readonly ControlRef[],
): { matched: Item[]; unmatched: string[] } {
  const scopes = [
    ...rules.map((name) => ({ name, scope: { rules: [name], ...(controls.length === 0 && { benchmark }) } })),
    ...controls.map((name) => ({ name, scope: { controls: [name], benchmark } })),
  ];
  const found = scopes.map((one) =>
    items.filter((item) => listRefs(item).some((ref) => coversControl(one, ref))),
  );
  const all = new Set(found.flat());
  return {
    matched: items.filter((item) => all.has(item)),
    unmatched: scopes.filter((_, index) => found[index]?.length === 0).map(({ name }) => name),
  };
}

type Matches = { controls: readonly { control: string }[]; unmatched: readonly string[] };

/** `4.2.1, 4.2.2; nothing matches etcd-*`. */
export function formatMatches({ controls, unmatched }: Matches): string {
  const ids = formatFirstFew([...new Set(controls.map(({ control }) => control))], 12);
  return [ids, unmatched.length > 0 && `nothing matches ${formatFirstFew(unmatched)}`]
    .filter(Boolean)
    .join('; ');
}
