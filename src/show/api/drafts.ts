import { hash } from 'node:crypto';
import type { z } from 'zod';
import { buildControlKey, type Control } from '../../core/model/control.js';
import { matchesAny } from '../../core/model/globs.js';
import { clusterNodeName, type ScanNode } from '../../core/model/node.js';
import { formatObject } from '../../core/model/offender.js';
import { formatFirstFew, pluralize, toOneLine } from '../../core/model/text.js';
import type { Review } from '../../core/model/waiver.js';
import type { ClusterView } from '../../decide/view/cluster-view.js';
import { isReviewable } from '../../decide/view/finding.js';
import { isOpen, type OffenderView } from '../../decide/view/offenders.js';
import { matchesControl, matchesNode } from '../analysis/filter.js';
import { isInNamespaces } from '../analysis/namespace-view.js';
import { formatDay } from '../contract/describe.js';
import { formatScope } from '../contract/finding-words.js';
import { pickRules, splitByObject } from '../report/draft-entries.js';
import { buildFields, claimId, formatEntries, type DraftScope } from '../report/draft-text.js';
import type { draftsQuery } from './queries.js';
import { Refusal, type ApiCall } from './request.js';
import type { Drafts } from './schemas.js';

type Query = z.infer<typeof draftsQuery>;
type DraftChoice = Omit<Drafts['choices'][number], 'text'> & { parts: DraftScope[] };

const openResults = ['FAIL', 'ERROR', 'WARN'];

/** The ways to accept what a control finds, the narrowest first. A manual control is reviewed, not waived. */
export function showDrafts({ view, query, parameter: id }: ApiCall<typeof draftsQuery>): Drafts {
  const [control, another] = view.controls
    .map((one) => one.control)
    .filter((one) => one.id === id && matchesControl(query, one));
  if (!control) throw new Refusal(404, `No node reports control ${id}.`);
  if (another) throw new Refusal(400, `${id} is more than one control. Choose with benchmark and target.`);

  const key = buildControlKey(control);
  const open = view.nodes
    .filter(({ node }) => matchesNode(query, node))
    .flatMap(({ node, findings }) => {
      const finding = findings.find((one) => one.control.id === id && buildControlKey(one.control) === key);
      return finding && (query.list ? finding.review : openResults.includes(finding.status))
        ? { node, finding }
        : [];
    });
  const isManual = open.length > 0 && open.every(({ finding }) => isReviewable(finding));
  const list = query.list ?? (isManual ? 'reviews' : 'waivers');
  const fields = buildFields(list, view.at);
  const offenders = open.flatMap(({ finding }) => finding.offenders?.present.filter(isOpen) ?? []);
  // Where the filters leave no offender, nothing is offered: a waiver of the whole control would cover others.
  const isAboutOffenders =
    offenders.length > 0 ||
    open.some(({ finding }) => finding.decidedBy === 'objects' && (query.namespace ?? query.severity));
  const choices =
    isAboutOffenders && !query.list
      ? listOffenderChoices(offenders.filter((offender) => isNamed(offender, query)))
      : listNodeChoices(open.map(({ node }) => node));
  const reviews = open.flatMap(({ finding }) => (query.list && finding.review) || []);
  const taken = listIds(view);
  const rules = pickRules(view, open[0]?.finding.rule);
  return {
    list,
    choices: choices.map(({ parts, ...choice }) => {
      const entries = parts.map((part) => ({
        control,
        rules,
        ...part,
        suffix: buildIdSuffix(control, part),
      }));
      return { ...choice, text: formatRivals(reviews, view.at) + formatEntries(entries, fields, taken) };
    }),
  };
}

/** A new review of the same scope, which supersedes the old one from today. */
export function showRenewal({ view, parameter: id }: ApiCall): Drafts {
  const review = view.reviews.find((one) => one.review.id === id)?.review;
  if (!review) throw new Refusal(404, `There is no review ${id}.`);
  const base = `${id.replace(/-\d{4}-\d\d-\d\d(-\d+)?$/, '').slice(0, 200)}-${formatDay(view.at)}`;
  const entry = { id: claimId(base, new Set(listIds(view))), ...review.scope };
  const lines = Object.entries({ ...entry, ...buildFields('reviews', view.at) })
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  const text = `${formatRivals([review], view.at)}  - ${lines.join('\n    ')}\n`;
  return { list: 'reviews', choices: [{ reach: 'same', label: formatScope(review.scope), text }] };
}

/** Only a review of a later day supersedes another. */
function formatRivals(reviews: readonly Review[], now: number): string {
  const rivals = new Set(reviews.filter(({ reviewed }) => reviewed >= formatDay(now)).map(({ id }) => id));
  const names = toOneLine(formatFirstFew([...rivals]));
  return names && `  # Also remove or narrow ${names}: this entry supersedes only reviews of earlier days.\n`;
}

function listIds({ waivers, reviews }: ClusterView): string[] {
  return [...waivers.map(({ waiver }) => waiver.id), ...reviews.map(({ review }) => review.id)];
}

function isNamed(offender: OffenderView, { namespace, severity, object, subject }: Query): boolean {
  return (
    isInNamespaces(namespace, offender) &&
    matchesAny(severity, offender.severity) &&
    (object ?? formatObject(offender)) === formatObject(offender) &&
    (subject ?? offender.subject) === offender.subject
  );
}

function listNodeChoices(open: ScanNode[]): DraftChoice[] {
  if (open.length === 0) return [];
  const nodes = open.map(({ name }) => name).filter((name) => name !== clusterNodeName);
  const groups = [...new Set(open.map(({ group }) => group))].filter(Boolean).sort();
  if (nodes.length === 0) return [buildChoice('all', 'The cluster')];
  return [
    buildChoice('nodes', `Only ${formatFirstFew(nodes, 2)}`, { nodes }),
    ...(groups.length > 0 ? [buildWideChoice('groups', groups, 'nodes')] : []),
    buildChoice('all', 'Every node, new ones too'),
  ];
}

function listOffenderChoices(offenders: OffenderView[]): DraftChoice[] {
  const [first] = offenders;
  if (!first) return [];
  const namespaces = [...new Set(offenders.map(({ namespace }) => namespace))].sort();
  const one = first.subject ? `${first.subject} in ${formatObject(first)}` : formatObject(first);
  const label = offenders.length > 1 ? `these ${pluralize(offenders.length, 'offender')}` : one;
  return [
    { reach: 'objects', label: `Only ${label}`, parts: splitByObject(offenders) },
    ...(namespaces.includes('') ? [] : [buildWideChoice('namespaces', namespaces, 'objects')]),
    buildChoice('all', 'Every object, new ones too'),
  ];
}

function buildChoice(
  reach: DraftChoice['reach'],
  label: string,
  narrowing?: DraftScope['narrowing'],
): DraftChoice {
  return { reach, label, parts: [{ comment: label, narrowing }] };
}

function buildWideChoice(reach: 'groups' | 'namespaces', names: string[], members: string): DraftChoice {
  const noun = names.length > 1 ? reach : reach.slice(0, -1);
  return buildChoice(reach, `All of ${noun} ${formatFirstFew(names, 2)}, new ${members} too`, {
    [reach]: names,
  });
}

/** Entries that are copied before the file is read again must differ in their ids all the same. */
function buildIdSuffix({ target }: Control, { narrowing = {} }: DraftScope): string {
  const [name = 'all'] = Object.values(narrowing).at(-1) ?? [];
  const digest = hash('sha256', JSON.stringify([target, narrowing]));
  return `${name.slice(0, 40).toLowerCase()}-${digest.slice(0, 5)}`;
}
