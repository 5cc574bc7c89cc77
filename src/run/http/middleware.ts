import type { Context, Middleware } from 'koa';

/** Answers in the shape that the API's errors have. */
export function refuse(ctx: Context, status: number, error: string): void {
  ctx.status = status;
  ctx.body = { error };
}

/** Serves GET and HEAD of one path. */
export function route(path: string, handle: (ctx: Context) => void | Promise<void>): Middleware {
  return async (ctx, next) => {
    if (ctx.path !== path) return void (await next());
    if (ctx.method === 'GET' || ctx.method === 'HEAD') return handle(ctx);
    ctx.set('Allow', 'GET, HEAD');
    refuse(ctx, 405, `${path} answers GET only.`);
  };
}

/** Loads a middleware when it is first needed: most daemons are only ever scraped. A failed load is tried again. */
export function lazily(load: () => Promise<Middleware>): Middleware {
  let loading: Promise<Middleware> | undefined;
  return async (ctx, next) => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    const middleware = await loading;
    await middleware(ctx, next);
  };
}
