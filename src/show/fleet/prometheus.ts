import pLimit from 'p-limit';
import prettyMs from 'pretty-ms';
import { z } from 'zod';
import { ExpectedError, getErrorCode, getErrorMessage, tryParse } from '../../core/model/errors.js';
import { cut, toOneLine } from '../../core/model/text.js';

interface PrometheusOptions {
  readonly url: URL;
  /** No message shows their values. */
  readonly headers: Headers;
  /** For each query, in milliseconds. */
  readonly timeout: number;
  readonly signal: AbortSignal;
}

/** The last sample of a series. Its time is in milliseconds. */
export interface QuerySample {
  readonly labels: Record<string, string>;
  readonly at: number;
  readonly value: number;
}

export interface PrometheusClient {
  /** An instant query, by default at the server's own time. Rejects with what the user can do about it. */
  readonly query: (expression: string, at?: number) => Promise<QuerySample[]>;
  /** Why the answers so far may lack something. */
  readonly warnings: ReadonlySet<string>;
}

/** With more, a small server gives less of its time to the one long query, for which all must wait. */
const maxConcurrentQueries = 2;

const labels = z.record(z.string(), z.string());
const sample = z.tuple([z.number(), z.string()]);
const series = z.union([
  z.object({ metric: labels, value: sample }),
  z.object({ metric: labels, values: z.tuple([sample], sample) }),
]);
const answerSchema = z.object({
  status: z.literal('success'),
  data: z.object({ result: z.array(series) }),
  warnings: z.array(z.string()).nullish(),
  /** VictoriaMetrics says so, where Thanos warns. */
  isPartial: z.boolean().optional(),
});

const hints: Record<number, string> = {
  401: 'Check the token in --token-file, and any --header that the server needs.',
  403: 'The token in --token-file needs the right to query.',
  404: 'Give the address that /api/v1/query follows, such as https://mimir.example/prometheus.',
};

export function createPrometheusClient(options: PrometheusOptions): PrometheusClient {
  const limit = pLimit(maxConcurrentQueries);
  const warnings = new Set<string>();

  async function query(expression: string, at?: number): Promise<QuerySample[]> {
    const body = new URLSearchParams({ query: expression, ...(at && { time: String(at / 1000) }) });
    const answer = await limit(() => post(options, body));
    for (const warning of answer.warnings ?? []) warnings.add(quote(warning, options.headers));
    if (answer.isPartial) warnings.add('Some of its storage did not answer.');
    return answer.data.result.map((one) => {
      const [seconds, value] = 'value' in one ? one.value : (one.values.at(-1) ?? one.values[0]);
      return { labels: one.metric, at: Math.round(seconds * 1000), value: Number(value) };
    });
  }
  return { query, warnings };
}

async function post(
  { url, headers, timeout, signal }: PrometheusOptions,
  body: URLSearchParams,
): Promise<z.output<typeof answerSchema>> {
  const server = `${url.origin}${url.pathname.replace(/\/+$/, '')}`;
  const fail = (what: string): never => {
    throw new ExpectedError(`Prometheus at ${server} ${what}`.trim());
  };
  const deadline = AbortSignal.timeout(Math.min(timeout, 2 ** 31 - 1));
  const explain = (error: Error): never =>
    deadline.aborted
      ? fail(`did not answer within ${prettyMs(timeout)}. Raise --timeout, or shorten --since.`)
      : fail(`could not be reached: ${describeCause(error)}. Check --prometheus.`);

  // A redirect would hand the headers to another server.
  const request = { method: 'POST', body, headers, redirect: 'manual' } as const;
  const response = await fetch(`${server}/api/v1/query${url.search}`, {
    ...request,
    signal: AbortSignal.any([signal, deadline]),
  }).catch(explain);
  const text = await response.text().catch(explain);
  const json = tryParse<unknown>(() => JSON.parse(text));
  const answer = answerSchema.safeParse(json);
  if (response.ok && answer.success) return answer.data;

  const said = z.object({ error: z.string() }).safeParse(json).data?.error ?? text;
  if (response.status < 400)
    fail(`answered ${response.status} with no query result, as a login page would. ${hints[404]}`);
  return fail(`answered ${response.status}: ${quote(said, headers)} ${hints[response.status] ?? ''}`);
}

function describeCause({ cause = '', message }: Error): string {
  return toOneLine(getErrorMessage(cause) || (getErrorCode(cause) ?? message));
}

/** A server's words, without any credential that they repeat. */
function quote(text: string, headers: Headers): string {
  const secrets = [...headers.values()].map((value) => value.replace(/^\w+ +/, '')).filter(Boolean);
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, '[hidden]'), text);
  return `"${cut(toOneLine(hidden), 300)}".`;
}
