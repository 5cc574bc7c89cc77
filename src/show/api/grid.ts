import type { z } from 'zod';
import { controlKey } from '../../core/model/control.js';
import { describeControl, findingMark, namesOf } from '../contract/describe.js';
import { inScope } from '../analysis/filter.js';
import { pageOf, type gridQuery } from './queries.js';
import type { Grid } from './schemas.js';
import { mostNames, type Sources } from './sources.js';
import { matchesAny } from '../../core/model/globs.js';

/** Controls by cohorts of identical nodes. It is the cohorts that are paged. Skipped nodes have no column. */
export async function grid(
  { view, cohortsOf, oddOf }: Sources,
  query: z.infer<typeof gridQuery>,
): Promise<Grid> {
  const scope = await inScope(view, { node: query.node });
  const odd = new Set((await oddOf(view.nodes)).map(({ node }) => node));
  const cohorts = (await cohortsOf(view.nodes)).flatMap(({ id, nodes }) => {
    const members = nodes.filter(({ name, state }) => state !== 'skipped' && matchesAny(query.node, name));
    return members.length > 0 ? [{ id, members, sample: nodes[0] }] : [];
  });
  const page = pageOf(cohorts, query);
  const columns = page.items.map(
    ({ sample }) =>
      new Map(sample.findings.map((finding) => [controlKey(finding.control), findingMark(sample, finding)])),
  );
  return {
    ...page,
    nodes: Object.values(scope.states).reduce((sum, count) => sum + count),
    items: page.items.map(({ id, members, sample }) => ({
      cohort: id,
      nodes: namesOf(members, mostNames),
      groups: [...new Set(members.map(({ node }) => node.group))].filter(Boolean).sort(),
      state: sample.state,
      reason: sample.reason || (sample.error?.reason ?? ''),
      odd: members.some((node) => odd.has(node)),
    })),
    rows: scope.controls.map((control) => {
      const key = controlKey(control.control);
      return {
        ...describeControl(control),
        remediation: undefined,
        cells: columns.map((marks) => marks.get(key) ?? null),
      };
    }),
  };
}
