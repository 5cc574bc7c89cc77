import pMap from 'p-map';
import { ExpectedError, UsageError } from '../../core/model/errors.js';
import { matchesAny } from '../../core/model/globs.js';
import { groupBy } from '../../core/model/maps.js';
import { severities } from '../../core/model/offender.js';
import { findRule } from '../../decide/rules/rules.js';
import { toIso } from '../contract/describe.js';
import { unlabelled, type Fleet, type FleetCluster, type FleetRule } from './fleet.js';
import type { PrometheusClient, QuerySample } from './prometheus.js';
import * as promql from './queries.js';

interface FleetOptions {
  readonly clusterLabel: string;
  readonly since: (now: number) => number;
  readonly exclude?: readonly string[] | undefined;
}

/** In milliseconds, by Prometheus's clock. Its queries are at its end, unless they give another time. */
interface QueryPeriod extends Pick<PrometheusClient, 'query'> {
  readonly label: string;
  readonly now: number;
  readonly length: number;
}

interface Installation {
  readonly cluster: string;
  readonly namespace: string | undefined;
  readonly select: promql.Select;
  readonly isSilent: boolean;
  /** When it last had results. 0 if it had none in the period. */
  readonly lastAt: number;
}

type Ranked = { name: string; rank: unknown[] };

const trendSteps = 7;
const everywhere = promql.createSelect();

export async function readFleet(prometheus: PrometheusClient, options: FleetOptions): Promise<Fleet> {
  const period = await openPeriod(prometheus, options);
  const { label, now, length, query } = period;
  const times = Array.from({ length: trendSteps }, (_, step) => now - length * (1 - step / trendSteps));
  const [{ installations, ranks, figures }, [first = [], ...later]] = await Promise.all([
    queryPresent(period),
    pMap(times, (at) => query(promql.buildCountQuery(label, everywhere), at), { concurrency: 1 }),
  ]);
  const byCluster = groupBy(installations, ({ cluster }) => cluster);
  const past = await Promise.all([
    completeBefore(period, first, [...byCluster.keys()]),
    // Only a cluster with several installations can be partly away, and ruling that out reads the whole period.
    ...later.map(async (counts, step) =>
      byCluster.size < installations.length ? dropPartlyAway(period, counts, times[step + 1] ?? now) : counts,
    ),
  ]);

  const all = [...byCluster].map(([name, own]): FleetCluster => {
    const find = (samples: QuerySample[], figure?: promql.FigureName): number | null =>
      samples.find(({ labels }) => (labels[label] ?? '') === name && labels.figure === figure)?.value ?? null;
    const silent = own.filter(({ isSilent }) => isSilent);
    const lastAt = Math.min(...own.map((one) => one.lastAt));
    const failing = find(figures, 'failing');
    const counts = [
      ...past.map((samples, step) => ((times[step] ?? 0) > lastAt ? failing : find(samples))),
      failing,
    ];
    return {
      cluster: name || unlabelled,
      state: silent.length > 0 ? 'silent' : 'reporting',
      silentIn: silent.flatMap(({ namespace }) => namespace ?? []),
      lastSeen: lastAt ? toIso(lastAt) : null,
      coverage: find(figures, 'coverage'),
      clusterChecksMissing: find(figures, 'clusterChecksMissing') !== null,
      failing,
      failingBefore: find(past[0]),
      errors: find(figures, 'errors'),
      highOffenders: find(figures, 'highOffenders'),
      unconfirmedKubelets: find(figures, 'unconfirmedKubelets') ?? 0,
      trend: counts.map((_, step) => counts.slice(0, step + 1).findLast((count) => count !== null) ?? null),
    };
  });
  const excluded = all
    .map(({ cluster }) => cluster)
    .filter((name) => matchesAny(options.exclude ?? [], name));
  const included = all.filter(({ cluster }) => !excluded.includes(cluster));
  const clusters = included.sort((a, b) => compareRanks(rankCluster(a), rankCluster(b)));
  const head = { since: toIso(now - length), generatedAt: toIso(now), clusterLabel: label, excluded };
  return { ...head, warnings: [...prometheus.warnings], clusters, rules: listRules(ranks, clusters, label) };
}

function rankCluster({ cluster, state, coverage, failing, highOffenders, errors }: FleetCluster): Ranked {
  return {
    name: cluster,
    rank: [state === 'silent', !coverage, failing, highOffenders, errors, -(coverage ?? 0)],
  };
}

async function openPeriod(prometheus: PrometheusClient, options: FleetOptions): Promise<QueryPeriod> {
  const [time] = await prometheus.query('vector(time())');
  if (!time)
    throw new ExpectedError('The server gave an empty answer to vector(time()). Check --prometheus.');
  const now = Math.round(time.value * 1000);
  const length = now - options.since(now);
  if (length <= 0) throw new UsageError(`--since must be before ${toIso(now)}, which is Prometheus's time.`);
  const query: QueryPeriod['query'] = (expression, at = now) => prometheus.query(expression, Math.round(at));
  return { label: options.clusterLabel, now, length, query };
}

async function queryPresent(
  period: QueryPeriod,
): Promise<{ installations: Installation[]; ranks: QuerySample[]; figures: QuerySample[] }> {
  const installations = await listInstallations(period);
  const scopes = listScopes(period, installations);
  const queryAll = async (build: (selectors: promql.Selectors) => string): Promise<QuerySample[]> =>
    (await Promise.all(scopes.map((selectors) => period.query(build(selectors))))).flat();
  const [ranks, figures] = await Promise.all([queryAll(promql.buildRulesQuery), queryAll(joinFigureQueries)]);
  return { installations, ranks, figures };
}

async function dropPartlyAway(
  { label, now, length, query }: QueryPeriod,
  counts: QuerySample[],
  at: number,
): Promise<QuerySample[]> {
  const away = await query(promql.buildAwayQuery(label, everywhere, formatDuration(at - now + length)), at);
  return counts.filter(({ labels }) => !away.some((one) => one.labels[label] === labels[label]));
}

/** The hour before the period is read only if its first moment lacks a cluster. */
async function completeBefore(
  { label, length, query }: QueryPeriod,
  counts: QuerySample[],
  clusters: string[],
): Promise<QuerySample[]> {
  const counted = new Set(counts.map(({ labels }) => labels[label] ?? ''));
  return clusters.every((name) => counted.has(name))
    ? counts
    : query(promql.buildBeforeQuery(label, everywhere, formatDuration(length)));
}

async function listInstallations(period: QueryPeriod): Promise<Installation[]> {
  const { label, length, query } = period;
  const { reporting, seen } = promql.buildPresenceQueries(label, everywhere, formatDuration(length));
  const found = (await query(`${reporting} or 0 * ${seen}`)).map(async ({ labels, value }) => {
    const names = promql.listInstallationLabels(label);
    const select = promql.createSelect(
      ...names.map((name) => `${name}=${JSON.stringify(labels[name] ?? '')}`),
    );
    const lastAt = value ? Math.round(value * 1000) : await findLastResults(period, select);
    return { cluster: labels[label] ?? '', namespace: labels.namespace, select, isSilent: !value, lastAt };
  });
  return Promise.all(found);
}

/** Reads the samples of one step only. The exporter's one series mostly leads to it, at a hundredth of the cost. */
async function findLastResults({ now, length, query }: QueryPeriod, select: promql.Select): Promise<number> {
  const step = Math.ceil(length / 400_000) * 1000;
  const results = select(...promql.results);
  for (const series of [select('kube_bench_exporter_build_info'), results]) {
    const [last] = await query(
      `max(${promql.buildLastStepQuery(series, formatDuration(length), formatDuration(step))})`,
    );
    // The step that has not ended yet is read along.
    const end = Math.min(now, (last?.value ?? Infinity) * 1000 + step);
    const samples = await query(`${results}[${formatDuration(2 * step)}]`, end);
    if (samples.length > 0) return Math.max(...samples.map(({ at }) => at));
  }
  return 0;
}

/** The clusters that report are asked together. A silent one is asked as of its last scrape. */
function listScopes({ label, now }: QueryPeriod, installations: Installation[]): promql.Selectors[] {
  const away = installations.filter(({ isSilent }) => isSilent);
  const silent = [...groupBy(away, ({ cluster }) => JSON.stringify(cluster))];
  const reporting = promql.createSelect(...silent.map(([name]) => `${label}!=${name}`));
  const silentScopes = silent.map(([name, own]): promql.Selectors => {
    const live = promql.createSelect(`${label}=${name}`);
    const known: promql.Select = (...selector) => {
      const last = own.map(
        ({ select, lastAt }) => lastAt && `${select(...selector)} offset ${formatDuration(now - lastAt)}`,
      );
      return `(${[live(...selector), ...last].filter(Boolean).join(' or ')})`;
    };
    return { label, known, current: (...selector) => `(${live(...selector)} unless on () vector(1))` };
  });
  return [{ label, known: reporting, current: reporting }, ...silentScopes];
}

function joinFigureQueries(selectors: promql.Selectors): string {
  return Object.entries(promql.buildFigureQueries(selectors))
    .map(([name, query]) => `label_replace(${query}, "figure", "${name}", "", "")`)
    .join(' or ');
}

function listRules(ranks: QuerySample[], clusters: readonly FleetCluster[], label: string): FleetRule[] {
  const ofCluster = groupBy(ranks, ({ labels }) => labels[label] ?? unlabelled);
  const cells = clusters.flatMap(({ cluster }) =>
    (ofCluster.get(cluster) ?? []).map((cell) => ({ ...cell, cluster })),
  );
  const rows = [...groupBy(cells, ({ labels }) => labels.rule ?? '')].map(([name, row]) => {
    const worst = Math.min(...row.map(({ value }) => value));
    const severity = severities.toReversed().findIndex((one) => one === row[0].labels.severity);
    return { name, row, rank: [-worst, severity, row.filter(({ value }) => value === worst).length] };
  });
  return rows.sort(compareRanks).map(({ name: rule, row }) => {
    const { severity = null, title = findRule(rule)?.expects ?? '' } = row[0].labels;
    return {
      rule,
      severity,
      title,
      clusters: row.map(({ cluster, value }) => [cluster, promql.ruleStatuses[value] ?? 'ERROR']),
    };
  });
}

/** By the first rank that differs, the higher first, and then by name. */
function compareRanks(a: Ranked, b: Ranked): number {
  const differences = b.rank.map((value, index) => Number(value) - Number(a.rank[index]));
  return differences.find(Boolean) ?? a.name.localeCompare(b.name, 'en', { numeric: true });
}

/** PromQL has no duration of zero. */
function formatDuration(milliseconds: number): string {
  return `${Math.max(1, Math.round(milliseconds))}ms`;
}
