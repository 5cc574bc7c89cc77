import type { z } from 'zod';
import type { Decisions, Review, Waiver } from '../../core/model/waiver.js';
import { parseEntryFile, type Complain } from './entry-file.js';
import { findEndOfDay } from './expiry-date.js';
import { reviewSchema, waiverSchema } from './waiver-schema.js';

/** The chart's other values. A test holds them to its schema. */
// prettier-ignore
const chartKeys = [
  'platform', 'image', 'imagePullSecrets', 'config', 'existingWaiversConfigMap', 'archive',
  'serviceAccount', 'scanner', 'clusterScanner', 'service', 'scrapeAnnotations', 'serviceMonitor',
  'prometheusRule', 'dashboards', 'secure', 'networkPolicy', 'persistence', 'replicas',
  'podDisruptionBudget', 'topologySpreadConstraints', 'resources', 'nodeSelector', 'tolerations', 'affinity',
  'priorityClassName', 'podLabels', 'podAnnotations', 'podSecurityContext', 'securityContext', 'extraEnv',
  'extraVolumes', 'extraVolumeMounts', 'cronjob', 'commonLabels', 'global', 'enabled',
];

/** Reads a waiver file, or a file of the chart's values. */
export function parseWaivers(text: string, source: string): Decisions {
  const lists = { waivers: waiverSchema, reviews: reviewSchema };
  const { waivers, reviews } = parseEntryFile(text, source, {
    lists,
    otherKeys: chartKeys,
    check: checkScope,
  });
  return { waivers: waivers.map(toWaiver), reviews: reviews.map(toReview) };
}

function checkScope(entry: Record<string, unknown>, of: string, complain: Complain): void {
  const has = (key: string): boolean => entry[key] !== undefined;
  if (has('rules') && has('controls'))
    complain(['rules'], `rules${of} cannot be combined with controls. Keep one, or write two entries`);
  if (!has('rules') && !has('controls'))
    complain(
      [],
      `controls${of} is missing. List ids or globs, like ["4.1.1", "4.2.*"], or give "rules" instead`,
    );
  if (!has('rules') && !has('benchmark') && !has('title'))
    complain(
      [],
      `benchmark${of} is missing. An id means different controls in different benchmarks: name one, like cis-1.12, or give a phrase from the control's title as "title"`,
    );
}

function toWaiver({ id, reason, owner, expires, ...scope }: z.output<typeof waiverSchema>): Waiver {
  return { id, scope, reason, owner, expires, endsAt: findEndOfDay(expires) };
}

function toReview(entry: z.output<typeof reviewSchema>): Review {
  const { id, verdict, reason, evidence, reviewer, reviewed, expires, ...scope } = entry;
  const proof = evidence === undefined ? {} : { evidence };
  return { id, scope, verdict, reason, ...proof, reviewer, reviewed, expires, endsAt: findEndOfDay(expires) };
}
