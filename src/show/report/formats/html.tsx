import type { VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { plural, printable } from '../../../core/model/text.js';
import { cohortFinder, type Cohort } from '../../analysis/cohorts.js';
import { describeNode, iso, namesOf } from '../../contract/describe.js';
import { anchorOf, Badge, Facts, Findings } from './html-findings.js';
import { htmlStyle } from './html-style.js';
import { outlineOf, type DecisionOutline, type Outline } from '../outline.js';
import { pacer } from '../../../core/model/pace.js';
import type { Report } from '../report.js';
import type { Summary } from '../../contract/schemas.js';
import {
  gapLabel,
  listed,
  markFor,
  referenceOf,
  spreadOf,
  toneOf,
  totalsOf,
  utc,
} from '../../contract/words.js';
import { legend, marks } from '../../../core/model/status.js';

/** One file with no script, which loads nothing. */
export async function* write(report: Report): AsyncIterable<string> {
  const outline = await outlineOf(report);
  const cohorts = await cohortFinder()(report.scope.nodes);
  const pace = pacer();
  for (const part of partsOf(report.summary, outline, cohorts)) {
    yield `${typeof part === 'string' ? part : printable(render(part))}\n`;
    await pace();
  }
}

/** Strings are our own markup. All other text goes through the renderer, which escapes it. */
function* partsOf(summary: Summary, outline: Outline, cohorts: Cohort[]): Iterable<VNode | string> {
  const { title, caveats, facts, notices, findings, waivers, reviews, controls } = outline;
  const found = new Set(findings.map(referenceOf));
  yield `<!doctype html>\n<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">`;
  yield <title>{title}</title>;
  yield `<style>${htmlStyle}</style></head><body><main>`;
  yield <h1>{title}</h1>;
  yield (
    <p class={`verdict ${toneOf(summary)}`}>
      <strong>{summary.headline}</strong> {caveats.join('. ')}
    </p>
  );
  yield <Facts facts={facts} />;
  yield* table('Gaps in coverage', ['State', 'Nodes'], summary.coverage.gaps, (gap) => (
    <tr class="long">
      <td class="tight">{gapLabel(gap)}</td>
      <td>
        {listed(gap.nodes)}
        <p class="muted">{gap.message}</p>
      </td>
    </tr>
  ));
  for (const { heading, lines } of notices) {
    yield <h2>{heading}</h2>;
    for (const line of lines) yield <p>{line.replace(/\.?$/, '.')}</p>;
  }
  if (findings.length > 0) yield '<h2>Findings</h2>';
  for (const control of findings) yield <Findings control={control} />;
  yield* table('Waivers', ['Waiver', 'For', 'Reason'], waivers, DecisionRow);
  yield* table('Reviews', ['Review', 'For', 'Reason'], reviews, DecisionRow);
  yield* table('Controls', ['Status', 'Control', 'Title', 'Nodes'], controls, (control) => (
    <tr>
      <td>
        <Badge mark={markFor(control)} />
      </td>
      <td class="tight">{control.control}</td>
      <td>
        {found.has(referenceOf(control)) ? (
          <a href={`#${anchorOf(control)}`}>{control.title}</a>
        ) : (
          control.title
        )}{' '}
        <small>
          {summary.benchmarks.length > 1 && `${control.benchmark}, `}
          {control.target}
        </small>
      </td>
      <td class="tight">{spreadOf(control)}</td>
    </tr>
  ));
  yield* table('Nodes', ['State', 'Nodes with the same results'], cohorts, (cohort) => (
    <CohortRow {...cohort} />
  ));
  const used = marks.filter((mark) =>
    controls.some((control) => [control, ...control.findings].some((one) => markFor(one) === mark)),
  );
  if (used.length > 0) yield '<h2>Statuses</h2>';
  yield <Facts facts={used.map((mark) => [<Badge mark={mark} />, legend[mark].meaning])} />;
  yield '</main></body></html>';
}

function* table<Row>(
  heading: string,
  head: string[],
  rows: Row[],
  rowOf: (row: Row) => VNode,
): Iterable<VNode | string> {
  if (rows.length === 0) return;
  yield `<h2>${heading}</h2><table><thead><tr>${head.map((name) => `<th>${name}</th>`).join('')}</tr></thead><tbody>`;
  for (const row of rows) yield rowOf(row);
  yield '</tbody></table>';
}

function DecisionRow({ id, covers, terms, standing, reason }: DecisionOutline): VNode {
  return (
    <tr>
      <td class="name">
        {id}
        <p>
          <small>{standing}</small>
        </p>
      </td>
      <td>{covers}</td>
      <td>
        {reason}
        <p>
          <small>{terms}</small>
        </p>
      </td>
    </tr>
  );
}

function CohortRow({ nodes }: Cohort): VNode {
  const { state, reason, counts } = describeNode(nodes[0]);
  const times = nodes.flatMap(({ scan }) => scan?.at ?? []).sort((a, b) => a - b);
  const span = new Set([...times.slice(0, 1), ...times.slice(-1)].map((at) => utc(iso(at))));
  const about = [
    plural(nodes.length, 'node'),
    totalsOf(counts),
    span.size > 0 && `scanned ${[...span].join(' to ')}`,
  ];
  return (
    <tr class="long">
      <td class="tight">
        {state} {reason && `(${reason})`}
      </td>
      <td>
        {listed(namesOf(nodes))}
        <p>
          <small>{about.filter(Boolean).join(' · ')}</small>
        </p>
      </td>
    </tr>
  );
}
