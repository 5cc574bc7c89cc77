import test from 'ava';
import { createExporterMetrics } from '../../../src/show/metrics/exporter-metrics.js';

function exporterWith(state) {
  return createExporterMetrics({
    version: '1.2.3',
    leading: () => state.leading,
    kubernetesUp: () => state.up,
    reloadOk: () => state.reloadOk,
    certificateExpiresAt: () => state.expiresAt,
  });
}

const gaugesOf = async (exporter) => (await exporter.render()).match(/^kube_bench_exporter_\w+ .*/gm);

test('a state that is not known is absent, never zero', async (t) => {
  const state = { leading: true, up: false, reloadOk: true, expiresAt: 1_800_000_000_000 };
  const exporter = exporterWith(state);
  t.deepEqual(await gaugesOf(exporter), [
    'kube_bench_exporter_leader 1',
    'kube_bench_exporter_kubernetes_up 0',
    'kube_bench_exporter_config_reload_success 1',
    'kube_bench_exporter_tls_certificate_expiry_timestamp_seconds 1800000000',
  ]);

  Object.assign(state, { leading: false, up: undefined, reloadOk: undefined, expiresAt: undefined });
  t.deepEqual(await gaugesOf(exporter), ['kube_bench_exporter_leader 0']);
  t.notRegex(await exporter.render(), /kubernetes_up/);
});

test('scans and requests are counted, and every result of a scan starts at zero', async (t) => {
  const exporter = exporterWith({ leading: true });
  exporter.countScan('success', 4);
  exporter.countScan('admission', undefined);
  exporter.countRequest('create', 201);
  const lines = (await exporter.render()).split('\n');
  for (const line of [
    'kube_bench_scans_total{result="success"} 1',
    'kube_bench_scans_total{result="admission"} 1',
    'kube_bench_scans_total{result="timeout"} 0',
    'kube_bench_scan_duration_seconds_sum 4',
    'kube_bench_scan_duration_seconds_count 1',
    'kube_bench_exporter_kubernetes_requests_total{verb="create",code="201"} 1',
    `kube_bench_exporter_build_info{version="1.2.3",nodejs_version="${process.versions.node}"} 1`,
  ]) {
    t.true(lines.includes(line), line);
  }
  t.true(lines.some((line) => line.startsWith('process_resident_memory_bytes ')));
});
