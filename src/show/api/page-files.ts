import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { extname } from 'node:path';
import type Router from '@koa/router';

const files = { '/': 'index.html', '/page.js': 'page.js', '/page.css': 'page.css', '/icon.svg': 'icon.svg' };

/** The same folder whether this file runs from src/ or from dist/. */
const folder = new URL('../../../dist/page/', import.meta.url);

export function addPageFiles(router: Router): void {
  for (const [path, name] of Object.entries(files)) {
    router.get(path, async (ctx) => {
      const content = await readFile(new URL(name, folder));
      ctx.type = extname(name);
      ctx.body = content;
      ctx.etag = createHash('sha256').update(content).digest('base64url');
      ctx.set('Cache-Control', 'no-cache');
      if (ctx.fresh) ctx.status = 304;
    });
  }
}
