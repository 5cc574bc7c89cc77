import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Context } from 'koa';
import { contentType } from '../../show/metrics/exposition.js';
import type { ScrapeBody } from '../../show/metrics/scrape.js';

/** Writes the body's own chunks, with no copy. Only a client that refuses gzip costs work, off the main thread. */
export function sendScrape(ctx: Context, { gzip, plainLength }: ScrapeBody): void {
  const compressed = ctx.acceptsEncodings('gzip', 'identity') === 'gzip';
  const { res } = ctx;
  ctx.respond = false;
  res.writeHead(200, {
    'Content-Type': contentType,
    'Content-Length': compressed ? gzip.reduce((sum, { length }) => sum + length, 0) : plainLength,
    ...(compressed && { 'Content-Encoding': 'gzip' }),
    Vary: 'Accept-Encoding',
  });

  if (ctx.method === 'HEAD') {
    res.end();
  } else if (compressed) {
    res.cork();
    for (const chunk of gzip) res.write(chunk);
    res.end();
  } else {
    pipeline(Readable.from(gzip), createGunzip({ chunkSize: 64 * 1024 }), res, () => {
      // It fails only when the client has gone.
    });
  }
}
