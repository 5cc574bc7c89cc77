import { createHash } from 'node:crypto';
import type {
  V1NonResourceAttributes,
  V1SubjectAccessReview,
  V1TokenReview,
  V1UserInfo,
} from '@kubernetes/client-node';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { defaultTimings, type Timings } from '../../core/config/timings.js';
import type { KubeApi } from '../../core/kube/api.js';
import { readClaims } from '../../core/kube/json.js';
import { createFullBucket } from '../../core/kube/transport.js';
import { abortable } from '../../core/kube/waiting.js';
import { getErrorMessage } from '../../core/model/errors.js';
import { productName } from '../../core/model/names.js';

export type AccessDecision = 200 | 401 | 403 | 503;
export type AccessCheck = (request: {
  authorization: string | undefined;
  method: string;
  path: string;
}) => Promise<AccessDecision>;

type Action = Required<V1NonResourceAttributes>;

const tokenReviews = { apiVersion: 'authentication.k8s.io/v1', plural: 'tokenreviews' };
const accessReviews = { apiVersion: 'authorization.k8s.io/v1', plural: 'subjectaccessreviews' };

/** An admission is reviewed again after this long, in the background. */
const recheckMs = 60_000;
/** An older admission waits for its review, or a caller that was idle could still read with a revoked token. */
const trustedMs = 2 * recheckMs;
/** An admission that no review has confirmed for this long is over. */
const admissionMs = 600_000;
const refusalMs = 10_000;
const maxEntries = 2048;
const reviewsPerSecond = 10;

/** Checks bearer tokens with the API server. It fails closed: 503 where it cannot tell. */
export function createAccessCheck(options: {
  api: KubeApi;
  log: Logger;
  timings?: Timings;
  clock?: { now(): number };
}): AccessCheck {
  const { api, log, timings = defaultTimings, clock = performance } = options;
  const promptly = { urgent: true, retries: 1, timeoutMs: timings.accessReviewTimeout };
  const cache = <Value extends object | number | boolean>(ttl: number): LRUCache<string, Value> =>
    new LRUCache({ max: maxEntries, ttl, ttlResolution: 0, perf: clock });
  // Only a review that succeeds adds to the first three, so wrong tokens cannot push anything out of them.
  const admitted = cache<{ confirmedAt: number; recheckAt: number }>(admissionMs);
  const familiar = cache<true>(admissionMs);
  const users = cache<V1UserInfo>(recheckMs);
  const refused = cache<401 | 403>(refusalMs);
  const underWay = new Map<string, Promise<AccessDecision>>();
  const familiarBudget = createFullBucket(reviewsPerSecond, 3 * reviewsPerSecond);
  const strangersBudget = createFullBucket(reviewsPerSecond, 3 * reviewsPerSecond);
  let quietUntil = 0;

  function unavailable(why: string): 503 {
    if (clock.now() >= quietUntil) {
      log.warn(`A caller's access could not be reviewed. ${why}`);
      quietUntil = clock.now() + 30_000;
    }
    return 503;
  }

  /** Undefined for a token that the API server does not accept. */
  async function reviewToken(token: string): Promise<V1UserInfo | undefined> {
    const { status } = await api.create<V1TokenReview>(tokenReviews, { spec: { token } }, promptly);
    return status?.authenticated === true ? status.user : undefined;
  }

  async function reviewAccess(user: V1UserInfo, action: Action): Promise<boolean> {
    const { username, uid, groups, extra } = user;
    const spec = { user: username, uid, groups, extra, nonResourceAttributes: action };
    const { status } = await api.create<V1SubjectAccessReview>(accessReviews, { spec }, promptly);
    return status?.allowed === true;
  }

  async function review(token: string, action: Action, key: string): Promise<AccessDecision> {
    const tokenKey = digest(token);
    const known = users.get(tokenKey);
    const user = known ?? (await reviewToken(token));
    if (user && !known) users.set(tokenKey, user);
    if (user && (await reviewAccess(user, action))) {
      admitted.set(key, { confirmedAt: clock.now(), recheckAt: clock.now() + recheckMs });
      familiar.set(identifyCaller(token), true);
      return 200;
    }
    const verdict = user ? 403 : 401;
    if (user) log.info({ user: user.username, ...action }, 'Refused a caller that lacks this nonResourceURL');
    admitted.delete(key);
    refused.set(user ? key : tokenKey, verdict);
    return verdict;
  }

  function startReview(token: string, action: Action, key: string): Promise<AccessDecision> {
    const verdict = review(token, action, key)
      .catch((error) => unavailable(getErrorMessage(error)))
      .finally(() => underWay.delete(key));
    underWay.set(key, verdict);
    return verdict;
  }

  return async ({ authorization, method, path }) => {
    const token = /^Bearer +([!-~]+) *$/i.exec(authorization ?? '')?.[1];
    if (token === undefined) return 401;
    const action = buildAttributes(method, path);
    const key = digest(`${token} ${action.verb} ${action.path}`);
    const refusal = refused.get(digest(token)) ?? refused.get(key);
    if (refusal) return refusal;

    const admission = admitted.get(key);
    if (admission) {
      if (clock.now() >= admission.recheckAt && !underWay.has(key)) {
        admission.recheckAt = clock.now() + refusalMs;
        void startReview(token, action, key);
      }
      const recheck = underWay.get(key);
      if (!recheck || clock.now() - admission.confirmedAt < trustedMs) return 200;
      // In an outage the admission holds, and a scrape must not time out.
      const patience = AbortSignal.timeout(Math.ceil(timings.accessReviewTimeout / 2));
      const verdict = await abortable(recheck, [patience]).catch(() => 503 as const);
      return verdict === 503 ? 200 : verdict;
    }

    const shared = underWay.get(key);
    if (shared) return shared;
    const budget = familiar.has(identifyCaller(token)) ? familiarBudget : strangersBudget;
    return budget.tryRemoveTokens(1)
      ? startReview(token, action, key)
      : unavailable(`More than ${reviewsPerSecond} unknown callers a second are asking.`);
  };
}

/**
 * The right that a request needs. Kubernetes lets every account get `/api/*`, for discovery, so reviewing
 * our API's own paths would let every pod in. All but /metrics are therefore reviewed below our name.
 */
function buildAttributes(method: string, path: string): Action {
  const verb = method.toLowerCase();
  return {
    verb: verb === 'head' ? 'get' : verb,
    path: path === '/metrics' ? path : `/${productName}${path}`,
  };
}

/**
 * The same for a service account's tokens, so that a scraper whose token rotates during a flood is still
 * reviewed. The claim is not verified: it chooses a budget, and never admits.
 */
function identifyCaller(token: string): string {
  type Claims = { 'kubernetes.io'?: { serviceaccount?: { uid?: unknown } } };
  const uid = readClaims<Claims>(token)?.['kubernetes.io']?.serviceaccount?.uid;
  return digest(typeof uid === 'string' ? `account ${uid}` : token);
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64');
}
