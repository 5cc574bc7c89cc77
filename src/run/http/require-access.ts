import type { Middleware } from 'koa';
import { refuse } from './middleware.js';

/** Judges a request, and answers with the status that it earns. */
export type Access = (request: {
  authorization: string | undefined;
  method: string;
  path: string;
}) => Promise<200 | 401 | 403 | 503>;

const refusals = {
  401: 'Send a valid Kubernetes token, as: Authorization: Bearer <token>',
  403: 'This account may not use this path. It needs a ClusterRole with the nonResourceURL /metrics for metrics, or /kube-bench-exporter/* for the rest.',
  503: 'The API server could not be asked about this token. Try again shortly.',
};

export function requireAccess(access: Access): Middleware {
  return async (ctx, next) => {
    const { method, path, headers } = ctx;
    const status = await access({ authorization: headers.authorization, method, path });
    if (status === 200) {
      ctx.state.authenticated = true;
      return void (await next());
    }
    if (status === 401) ctx.set('WWW-Authenticate', 'Bearer');
    if (status === 503) ctx.set('Retry-After', '5');
    refuse(ctx, status, refusals[status]);
  };
}
