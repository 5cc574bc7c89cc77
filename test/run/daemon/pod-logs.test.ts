import { sampleOutput } from '../../../tools/samples/output.js';
import { testNeeding } from '../../support/needs.js';
import { useSandbox } from '../../support/sandbox.js';
import { errorsOf, freshNodes, is, scenario, statusOf } from './scenario.js';

const test = await testNeeding('control-plane');
const sandbox = useSandbox(test);

const ofAnother = JSON.stringify(
  JSON.parse(sampleOutput()).Controls.map((section) => ({ ...section, node_name: 'open' })),
);
const nodes = [
  { name: 'open', does: { log: sampleOutput({ kubelet: 'open' }) } },
  {
    name: 'refused',
    does: { log: sampleOutput({ kubelet: 'refused', statuses: { '4.2.1': 'FAIL' } }) + ofAnother },
  },
  { name: 'guessed', does: { log: sampleOutput({ detectedVersion: '1.18', benchmark: 'cis-1.6' }) } },
];

for (const strategy of ['job', 'pod', 'daemonset']) {
  test.serial(
    `${strategy}: the kubelet's reply counts, another node's section does not, and a guessed version is no result`,
    async (t) => {
      const { namespace, serve, podsStarted } = await scenario(t, sandbox, nodes, {
        template: strategy !== 'daemonset',
      });
      if (strategy === 'daemonset') {
        const labels = { app: 'kube-bench' };
        const spec = {
          containers: [{ name: 'kube-bench', image: 'scanner' }],
          tolerations: [{ operator: 'Exists' }],
        };
        await sandbox.admin.create(`/apis/apps/v1/namespaces/${namespace}/daemonsets`, {
          metadata: { name: 'kube-bench' },
          spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
        });
        await podsStarted(3);
      }
      const daemon = await serve('--strategy', strategy);
      const scrape = await daemon.until(
        (now) => freshNodes(2)(now) && is(errorsOf(now), { guessed: 'wrong_benchmark' }),
      );
      for (const [node, confirmed] of Object.entries({ open: 1, refused: 0 })) {
        t.is(statusOf(scrape, node, '4.2.1'), 'FAIL');
        t.is(scrape.value('kube_bench_node_kubelet_confirmed', { node }), confirmed);
      }
      t.like(scrape.one('kube_bench_control_corrected', { control: '4.2.1' }).labels, {
        node: 'open',
        by: 'kubelet',
        scanner_status: 'PASS',
      });
    },
  );
}
