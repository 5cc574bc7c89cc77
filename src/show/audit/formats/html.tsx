import type { VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { printable } from '../../../core/model/text.js';
import { htmlStyle } from '../../report/formats/html-style.js';
import type { Audit } from '../audit.js';
import { outlineOf, type Section } from '../outline.js';
import { Chart } from './chart.js';

/** The chart's tones differ in lightness too, for a printer without colour. */
const auditStyle = `
h1 { margin-bottom: .2rem; }
.figures { display: grid; grid-template-columns: repeat(3, 1fr); gap: .7rem; margin: 1.2rem 0; }
.figures p { margin: 0; padding: .7rem .9rem; border: 1px solid var(--line); border-radius: 6px; }
.figures strong { display: block; font-size: 1.8rem; line-height: 1.2; }
.figures small { display: block; }
figure { margin: 1.2rem 0; break-inside: avoid; }
svg text { font-size: 12px; fill: var(--muted); }
svg .title { font-weight: 600; fill: currentColor; }
figcaption { display: flex; flex-wrap: wrap; gap: 0 1.2rem; font-size: .85rem; color: var(--muted); }
figcaption svg { width: .75em; margin-right: .35em; }
.fresh { fill: #8fcfa6; } .uncovered { fill: #b3212d; } .skipped { fill: #dfe3e8; } .episodes { fill: #d9a441; } .gap { fill: #1b2028; }
.axis { fill: none; stroke: var(--muted); }
td { font-variant-numeric: tabular-nums; }
td:not(.tight) { min-width: 9rem; }
@media screen { .scrolls { overflow-x: auto; } }
@media screen and (max-width: 40rem) { .figures { grid-template-columns: 1fr 1fr; } th, .tight { white-space: nowrap; } dl { grid-template-columns: 1fr; } }
`;

const tones: Record<string, string> = { open: 'FAIL', waived: 'WAIVED', unmeasured: 'WARN', mended: 'PASS' };
const longestUnbroken = 18;

/** One file with no script, which loads nothing. */
export function* write(audit: Audit): Iterable<string> {
  const { title, period, figures, caveat, sections, facts } = outlineOf(audit, 500);
  yield '<!doctype html>\n';
  yield printable(
    render(
      <html lang="en">
        <head>
          <meta charset="utf-8" />
          <meta name="viewport" content="width=device-width, initial-scale=1" />
          <meta
            http-equiv="Content-Security-Policy"
            content="default-src 'none'; style-src 'unsafe-inline'"
          />
          <title>{title}</title>
          <style dangerouslySetInnerHTML={{ __html: htmlStyle + auditStyle }} />
        </head>
        <body>
          <main>
            <h1>{title}</h1>
            <p class="muted">{period}</p>
            <div class="figures">
              {figures.map(({ value, label, note }) => (
                <p>
                  <strong>{value}</strong> {label} <small>{note}</small>
                </p>
              ))}
            </div>
            {caveat && <p class="verdict warning">{caveat}</p>}
            <Chart {...audit} />
            {sections.map((section) => (
              <Table {...section} />
            ))}
            <h2>How to read this</h2>
            <p>
              A finding is a control failing in a group of nodes, or by one object, for as long as it does. It
              is mended once nothing in the group fails it and a fresh result passes. A node is covered while
              its last good scan is fresh, whatever that scan found.
            </p>
            <dl>
              {facts.map(([term, value]) => (
                <>
                  <dt>{term}</dt>
                  <dd>{value}</dd>
                </>
              ))}
            </dl>
          </main>
        </body>
      </html>,
    ),
  );
  yield '\n';
}

function Table({ heading, columns, rows, note }: Section): VNode {
  return (
    <section>
      <h2>{heading}</h2>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              {columns.map((name) => (
                <th>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells) => (
              <tr>
                {cells.map((cell, index) => (
                  <td class={cell.length <= longestUnbroken ? 'tight' : undefined}>
                    {columns[index] === 'Outcome' ? <span class={`mark ${tones[cell]}`}>{cell}</span> : cell}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {note && <p class="muted">{note}</p>}
    </section>
  );
}
