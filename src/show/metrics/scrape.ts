import { setImmediate, setTimeout } from 'node:timers/promises';
import type { ViewSource } from '../../decide/view/live-view.js';
import type { ExporterMetrics } from './exporter-metrics.js';
import { compress, emptySegment, flatten, gzipChunks, join, type Segment } from './gzip-segments.js';
import type { Detail } from './node-families.js';
import { isSameView, ViewRenderer } from './view-renderer.js';

export interface ScrapeBody {
  readonly gzip: readonly Uint8Array[];
  /** In bytes, once inflated. */
  readonly plainLength: number;
}

/** The answer to /metrics, rendered and compressed when something changes, not when it is asked for. */
export interface Scrape {
  /** Adds the view's metrics to the exporter's own, from now on. Resolves when all of them are in the body. */
  follow(view: ViewSource): Promise<void>;
  body(): Promise<ScrapeBody>;
}

export interface ScrapeOptions {
  exporter: Pick<ExporterMetrics, 'render'>;
  detail: Detail;
  signal: AbortSignal;
}

const tickMs = 1000;
/** Changes that come faster than this are rendered together. */
const restMs = 200;
/**
 * The exporter's own metrics are rendered on each tick only this long after a scrape. A later scrape spends a
 * millisecond on them, which is far less than an idle process would.
 */
const keepWarmMs = 5000;

export function createScrape({ exporter, detail, signal }: ScrapeOptions): Scrape {
  let results = emptySegment;
  let own: Segment | undefined;
  let body: ScrapeBody | undefined;
  let scrapedAt = -Infinity;

  const renderOwn = async (): Promise<Segment> => compress(await exporter.render());
  // Both parts in one step, so that the exporter's own series are never older than the results.
  const publish = async (rendered?: Segment): Promise<void> => {
    own = performance.now() - scrapedAt < keepWarmMs ? await renderOwn() : undefined;
    results = rendered ?? results;
    body = undefined;
  };
  let catchUp: (() => Promise<void>) | undefined;
  const ticker = setInterval(() => {
    if (signal.aborted) return clearInterval(ticker);
    void publish();
    // A waiver that matches nothing, or the first list of an empty cluster, changes no node.
    void catchUp?.();
  }, tickMs).unref();

  return {
    async follow(view) {
      const renderer = new ViewRenderer(detail);
      let shown = view.snapshot();
      await publish(await renderer.render(shown));

      let busy = false;
      catchUp = async (): Promise<void> => {
        if (busy) return;
        busy = true;
        // Listeners are called in the middle of an update, which may go on to more nodes.
        await setImmediate();
        while (!signal.aborted && !isSameView(shown, view.snapshot())) {
          shown = view.snapshot();
          await publish(await renderer.render(shown));
          await setTimeout(restMs, undefined, { ref: false });
        }
        busy = false;
      };
      view.onNodeChange(() => void catchUp?.());
      void catchUp();
    },

    async body() {
      scrapedAt = performance.now();
      own ??= await renderOwn();
      if (!body) {
        // Most bodies are never asked for, so their chunks are copied together only here.
        if (results.chunks.length > 1) results = flatten(results);
        const whole = join([results, own]);
        body = { gzip: gzipChunks(whole), plainLength: whole.length };
      }
      return body;
    },
  };
}
