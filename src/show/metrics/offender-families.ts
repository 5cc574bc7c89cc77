import { groupBy } from '../../core/model/maps.js';
import { findTeamNamespace, formatObject, getLastChangeTime } from '../../core/model/offender.js';
import { keepMostUrgent } from '../../core/model/urgency.js';
import type { NodeView } from '../../decide/view/node-view.js';
import { toOpenUrgency } from '../contract/describe.js';
import { buildControlLabels, controlLabelNames, type Family, type Sample } from './exposition.js';

const maxNewOffenders = 1000;
const maxStandingOffenders = 5;

/** Only `_cluster` has offenders, so these are rendered with its series, and not at each change of the totals. */
export const offenderFamilies: readonly Family<NodeView>[] = [
  {
    name: 'kube_bench_control_offenders',
    help: 'Offenders against a control in a namespace, where there are any.',
    labelNames: [...controlLabelNames, 'object_namespace', 'severity', 'status'],
    samples: countOffenders,
  },
  {
    name: 'kube_bench_offender_first_seen_timestamp_seconds',
    help: 'When an unwaived offender came, or an offender got worse, if that was in the last 24 hours, even if it is gone. At most 1,000, the most severe first.',
    labelNames: [...controlLabelNames, 'object_namespace', 'kind', 'name', 'severity'],
    samples: listAlerting,
  },
  {
    name: 'kube_bench_control_standing_offender',
    help: 'An object that fails a control, is not waived, and did not come in the last 24 hours. At most five for each control. Always 1.',
    labelNames: [...controlLabelNames, 'object_namespace', 'kind', 'name'],
    samples: listStanding,
  },
  {
    name: 'kube_bench_control_account_grants',
    help: "Of a control's offenders that have no namespace, the grants to the service accounts of a namespace.",
    labelNames: [...controlLabelNames, 'account_namespace', 'severity', 'status'],
    samples: countAccountGrants,
  },
];

/** One control at a time, since a large cluster has these by the thousand. */
function* countOffenders({ findings }: NodeView): Iterable<Sample> {
  for (const { control, offenders } of findings)
    yield* sumSamples(
      [...(offenders?.present ?? []), ...(offenders?.omitted ?? [])].map((some): Sample => [
        buildControlLabels(control, some.namespace, some.severity, some.status),
        'count' in some ? some.count : 1,
      ]),
    );
}

function countAccountGrants({ findings }: NodeView): Sample[] {
  const samples = findings.flatMap(({ control, offenders }) =>
    (offenders?.present ?? [])
      .filter((one) => findTeamNamespace(one) !== one.namespace)
      .map((one): Sample => [
        buildControlLabels(control, findTeamNamespace(one), one.severity, one.status),
        1,
      ]),
  );
  return sumSamples(samples);
}

function listStanding({ findings }: NodeView): Sample[] {
  return findings.flatMap(({ control, offenders }) => {
    const standing = offenders?.present.filter(({ status, isNew }) => status === 'FAIL' && !isNew) ?? [];
    return [...groupBy(standing, (one) => `${one.namespace} ${formatObject(one)}`).values()]
      .slice(0, maxStandingOffenders)
      .map(([{ namespace, kind, name }]): Sample => [buildControlLabels(control, namespace, kind, name), 1]);
  });
}

function listAlerting({ findings }: NodeView): Sample[] {
  const latestFirst = findings
    .flatMap(({ control, offenders }) =>
      [...(offenders?.present ?? []), ...(offenders?.gone ?? [])]
        .filter(({ alerts }) => alerts)
        .map((offender) => {
          const { namespace, kind, name, severity } = offender;
          const labels = buildControlLabels(control, namespace, kind, name, severity);
          return { offender, labels, at: getLastChangeTime(offender) };
        }),
    )
    .sort((a, b) => b.at - a.at);
  // The subjects of one binding share a series.
  const series = [...groupBy(latestFirst, ({ labels }) => labels.join('\0')).values()].map(
    ([latest]) => latest,
  );
  const { kept } = keepMostUrgent(series, maxNewOffenders, ({ offender }) => toOpenUrgency(offender));
  return kept.map(({ labels, at }) => [labels, at / 1000]);
}

function sumSamples(samples: Sample[]): Sample[] {
  return [...groupBy(samples, ([labels]) => labels.join('\0')).values()].map((alike) => [
    alike[0][0],
    alike.reduce((sum, [, value]) => sum + value, 0),
  ]);
}
