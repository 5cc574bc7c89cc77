// Asks Prometheus what Grafana would ask it, from the committed JSON.
import { readdirSync, readFileSync } from 'node:fs';
import type { Prometheus, QueryResult } from '../../tools/sandbox/prometheus.js';

export interface Panel {
  id: number;
  type: string;
  title: string;
  description?: string;
  gridPos: { x: number; y: number; w: number; h: number };
  datasource: { uid: string };
  targets: { refId: string; expr: string; legendFormat: string; range: boolean }[];
  transformations: {
    options: { renameByName: Record<string, string>; excludeByName: Record<string, boolean> };
  }[];
  fieldConfig: {
    defaults: { thresholds: Thresholds; noValue?: string };
    overrides: { matcher: { options: string }; properties: { id: string; value: unknown }[] }[];
  };
}

export interface Thresholds {
  steps: { value: number | null; color: string }[];
}

export interface Dashboard {
  uid: string;
  panels: Panel[];
  templating: { list: { name: string; type: string; query: string; allValue?: string }[] };
}

/** The chosen value of each variable. One that is left out is "All". */
export type Choice = Record<string, string>;
/** A table's row by heading; for other panels, a series's `name` and latest `value`. */
export type Row = Record<string, string | number>;

export const dashboards: Dashboard[] = readdirSync('grafana')
  .filter((name) => name.endsWith('.json'))
  .map((name) => JSON.parse(readFileSync(`grafana/${name}`, 'utf8')));

export async function readDashboard(prometheus: Prometheus, name: string, choice: Choice) {
  const dashboard = dashboards.find(({ uid }) => uid === `kube-bench-${name}`)!;
  const values: Record<string, string> = {};
  const interpolated = (text: string) =>
    text.replace(
      /\$(\w+)/g,
      (_, variable) => values[variable] ?? fail(`No variable ${variable} for ${text}`),
    );

  const variables: Record<string, string[]> = {};
  for (const { name, query, allValue } of dashboard.templating.list.filter(({ type }) => type === 'query')) {
    const [, series, label] = /^label_values\((.+), (\w+)\)$/.exec(interpolated(query))!;
    variables[name] = await prometheus.api(`label/${label}/values`, { 'match[]': series! });
    values[name] =
      name in choice ? escaped(choice[name]!) : (allValue ?? `(${variables[name]!.map(escaped).join('|')})`);
  }

  const panels: Record<string, Row[]> = {};
  for (const panel of dashboard.panels.filter(({ type }) => type !== 'row')) {
    const answers = await Promise.all(
      panel.targets.map(({ expr, range }) =>
        range ? latestOfRange(prometheus, interpolated(expr)) : prometheus.query(interpolated(expr)),
      ),
    );
    panels[panel.title] = panel.type === 'table' ? tableRows(panel, answers) : seriesRows(panel, answers);
  }
  return { variables, panels };
}

function escaped(value: string) {
  return value.replace(/[.*+?^${}()|[\]]/g, '\\\\$&');
}

async function latestOfRange(prometheus: Prometheus, query: string): Promise<QueryResult[]> {
  type Matrix = { result: { metric: Record<string, string>; values: [number, string][] }[] };
  const end = Math.floor(Date.now() / 1000);
  const range = { query, start: String(end - 60), end: String(end), step: '5' };
  const { result } = await prometheus.api<Matrix>('query_range', range);
  return result.map(({ metric, values }) => ({ labels: metric, value: Number(values.at(-1)![1]) }));
}

function seriesRows({ type, targets, fieldConfig }: Panel, answers: QueryResult[][]): Row[] {
  return answers.flatMap((series, index) =>
    series.map(({ labels, value }) => {
      const name = targets[index]!.legendFormat.replace(
        /{{(\w+)}}/g,
        (_, label) => labels[label] ?? '',
      ).trim();
      if (type !== 'stat') return { name, value } as Row;
      const override = fieldConfig.overrides.find(({ matcher }) => matcher.options === name);
      const { steps } = (override?.properties[0]?.value as Thresholds) ?? fieldConfig.defaults.thresholds;
      return { name, value, colour: steps.findLast((step) => value >= (step.value ?? -Infinity))!.color };
    }),
  );
}

/** Joins the answers on the labels that all of them have, and fails where Grafana would show something unplanned. */
function tableRows({ title, targets, transformations }: Panel, answers: QueryResult[][]): Row[] {
  if (new Set(answers.map((series) => series.length)).size > 1)
    fail(`The queries of "${title}" differ in their rows`);
  const { renameByName, excludeByName } = transformations.at(-1)!.options;
  const labelNames = answers.map((series) => new Set(series.flatMap(({ labels }) => Object.keys(labels))));
  const shared = [...labelNames[0]!].filter((label) => labelNames.every((names) => names.has(label)));

  const rows = new Map<string, Row>();
  for (const [index, series] of answers.entries()) {
    const valueField = targets.length > 1 ? `Value #${targets[index]!.refId}` : 'Value';
    for (const { labels, value } of series) {
      const key = shared.map((label) => labels[label]).join('\n');
      const cells = Object.entries({ ...labels, [valueField]: value })
        .filter(([field]) => !excludeByName[field])
        .map(([field, cell]) => [renameByName[field] ?? fail(`"${title}" has no column for ${field}`), cell]);
      rows.set(key, { ...rows.get(key), ...Object.fromEntries(cells) });
    }
  }
  return [...rows.values()];
}

function fail(message: string): never {
  throw new Error(message);
}
