import { parseWaivers } from '../../../src/decide/waivers/parse-waivers.js';
import { control, hour, nodeView, now } from '../../show/metrics/views.js';

export const privileged = control('5.2.2', { target: 'policies', scored: false });
export const admins = control('5.1.1', { target: 'policies' });

const terms = { benchmark: 'cis-1.12', reason: 'Looked at', expires: '2027-06-30' };

/** Entries are read as a person's file is. Each needs only `id`, `controls` and what narrows it. */
export function decisions({ waivers = [], reviews = [] }) {
  const file = {
    waivers: waivers.map((entry) => ({ ...terms, owner: 'platform', ...entry })),
    reviews: reviews.map((entry) => ({
      ...terms,
      verdict: 'pass',
      reviewer: 'security',
      reviewed: '2027-01-01',
      ...entry,
    })),
  };
  return parseWaivers(JSON.stringify(file), 'waivers.yaml');
}

export function offender(namespace, object, fields = {}) {
  const [kind, name] = object.split('/');
  const found = { rule: 'privileged', severity: 'high', detail: 'privileged: true', pods: 1 };
  return { namespace, kind, name, subject: '', ...found, firstSeen: now - 100 * hour, ...fields };
}

export const admin = (subject, fields = {}) =>
  offender('', 'ClusterRoleBinding/ops', { rule: 'admin', subject, pods: 0, ...fields });

/** `_cluster`, whose two controls both have offenders. */
export function clusterNode(objects, { waivers = [] } = {}) {
  return nodeView('_cluster', {
    waivers,
    outcomes: [
      [admins, 'FAIL', false, { decidedBy: 'objects', rule: 'admin', scannerStatus: 'PASS' }],
      [privileged, 'WARN', false, { decidedBy: 'objects', rule: 'privileged' }],
    ],
    objects: { at: now, firstAt: now - 100 * hour, offenders: [], gone: [], omitted: [], ...objects },
  });
}
