import { sampleOutput } from '../samples/output.js';
import { startSandbox } from '../sandbox/sandbox.js';
import { mebibyte, memory, time, type Row } from './table.js';
import { withDaemon } from './usage.js';

/** The ways in which a log gets large. Each makes about this many characters. */
const shapes: Record<string, (size: number) => string> = {
  'verbose logging': (size) =>
    fill(size, (index) => `I0131 08:00:00.000001 1 check.go:310] Output: {"line": [${index}]}\n`) +
    sampleOutput(),
  'one audit that lists every pod': (size) => {
    const line = (index: number): string =>
      `pod_name: shop-${index} pod_namespace: shop is_compliant: true\n`;
    return sampleOutput({ fields: { '4.1.1': { actual_value: fill(size, line) } } });
  },
  'run after run': (size) => fill(size, (index) => sampleOutput({ node: `${index}`, kubelet: 'agrees' })),
  'controls past the limit, which are refused': (size) => {
    const entry = (index: number): string =>
      `{"test_number":"${index}","status":"FAIL","actual_value":"${`${index} `.repeat(3000)}"},`;
    return sampleOutput().replace('"results":[', `$&${fill(size, entry)}`);
  },
};

/** Every node's scan ends at once, with a log near the limit on size. */
export async function largeLogs(nodes = 10, size = 50 * mebibyte): Promise<Row[]> {
  const sandbox = await startSandbox();
  const rows: Row[] = [];
  try {
    await sandbox.nodes.add(...Array.from({ length: nodes }, (_, index) => `worker-${index}`));
    for (const [index, [shape, make]] of Object.entries(shapes).entries()) {
      const namespace = `logs-${index}`;
      await sandbox.createNamespace(namespace);
      sandbox.kubelets.behave('*', { log: make(size), durationMs: 3000 });
      const args = ['--kubeconfig', sandbox.kubeconfig, '--namespace', namespace, '--strategy', 'pod'];
      const { delayMax, peakRss } = await withDaemon(
        [...args, '--concurrency', String(nodes)],
        async (daemon) => {
          await daemon.usage();
          await daemon.until(
            (scrape) =>
              scrape.value('kube_bench_nodes', { state: 'fresh' }) === nodes ||
              scrape.all('kube_bench_node_scan_error', { reason: 'too_large' }).length === nodes,
            { intervalMs: 1000, timeoutMs: 300_000 },
          );
          return daemon.usage();
        },
        { eventLoop: true },
      );
      rows.push({
        what: `Peak memory and longest pause: ${nodes} logs of ${memory(size)} at once, with ${shape}`,
        figure: `${memory(peakRss)}, ${time(delayMax)}`,
        target: ['250 MiB, 250 ms', peakRss <= 250 * mebibyte && delayMax <= 250],
      });
    }
    return rows;
  } finally {
    await sandbox.stop();
  }
}

function fill(size: number, piece: (index: number) => string): string {
  let text = '';
  for (let index = 0; text.length < size; index++) text += piece(index);
  return text;
}
