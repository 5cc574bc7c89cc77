import { STATUS_CODES } from 'node:http';
import type { V1Status } from '@kubernetes/client-node';
import { getErrorCode, getErrorMessage } from '../model/errors.js';
import { cut, toOneLine } from '../model/text.js';
import { KubeError } from './api.js';
import { parseJsonOrNothing } from './json.js';

/** What a request was for: a verb as RBAC names it, and a path. */
export interface Purpose {
  readonly verb: string;
  readonly path: string;
}

export function createStatusError(purpose: Purpose, code: number, status: V1Status | undefined): KubeError {
  const said = cut(toOneLine(status?.message || `${code} ${STATUS_CODES[code] ?? ''}`), 1000).replace(
    /\.$/,
    '',
  );
  const hint = chooseHint(code, said, status !== undefined);
  return new KubeError(
    `Could not ${formatPurpose(purpose)}: ${said}.${hint && ` ${hint}`}`,
    code,
    status?.reason,
  );
}

export function createConnectionError(purpose: Purpose, server: string, error: unknown): KubeError {
  const cause = toOneLine(getErrorMessage(error)) || getErrorCode(error);
  const untrusted = /CERT|SIGNATURE|OSSL/.test(getErrorCode(error) ?? '');
  const hint = untrusted
    ? 'Check the certificates and the server name in the kubeconfig.'
    : 'Check that the API server is up and can be reached from here.';
  const what = untrusted ? 'no trusted connection to' : 'no answer from';
  return new KubeError(
    `Could not ${formatPurpose(purpose)}: ${what} ${server} (${cause}). ${hint}`,
    0,
    untrusted ? 'Untrusted' : '',
  );
}

export function parseStatus(body: Buffer): V1Status | undefined {
  const status = parseJsonOrNothing<V1Status>(body.toString());
  return status?.kind === 'Status' ? status : undefined;
}

/** Whether the same request may succeed a moment later. */
export function isRetryable({ status, reason }: KubeError): boolean {
  return status === 0 ? reason !== 'Untrusted' : status === 429 || (status >= 500 && status !== 501);
}

/** Whether a call failed because `close()` was called. */
export function isClosed(error: unknown): boolean {
  return error instanceof KubeError && error.reason === 'Closed';
}

function chooseHint(code: number, said: string, fromKubernetes: boolean): string {
  if (code === 401) return 'The credentials were not accepted: log in again, or renew the token.';
  if (code === 403 && / cannot \w+ (resource|path) /.test(said))
    return 'Grant that right; "kube-bench-exporter doctor" lists all that are missing.';
  if (code === 429) return 'The API server is overloaded: try later, or lower --qps.';
  return fromKubernetes
    ? ''
    : 'This answer is not from Kubernetes: check the address and any proxy before it.';
}

/** `list pods in namespace "audit"`, `get pods/log "scan-1" in namespace "audit"`. */
function formatPurpose({ verb, path }: Purpose): string {
  const [, namespace, plural, name, part] =
    /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/?]+)(?:\/([^/?]+))?(\/[^?]+)?/.exec(path) ??
    [];
  if (plural === undefined) return `${verb} ${path}`;
  return `${verb} ${plural}${part ?? ''}${name ? ` "${name}"` : ''}${namespace ? ` in namespace "${namespace}"` : ''}`;
}
