import { dirname, join } from 'node:path';
import test from 'ava';
import { loadOptions } from '../../../src/core/config/load-options.js';
import { UsageError } from '../../../src/core/model/errors.js';
import { tempFile } from '../../support/temp.js';

const config = (text) => tempFile('config.yaml', text);
const optionsFrom = async (flags, environment = {}) => (await loadOptions(flags, environment)).options;

test('a flag beats a variable, which beats the file, which beats the default', async (t) => {
  const environment = {
    KUBE_BENCH_EXPORTER_TTL: '2m',
    KUBE_BENCH_EXPORTER_JOB_TIMEOUT: '2m',
    KUBE_BENCH_EXPORTER_QPS: '',
  };
  const options = await optionsFrom(
    { ttl: '1m', config: config('ttl: 3m\njobTimeout: 3m\nqps: 3') },
    environment,
  );
  t.like(options, { ttl: 60_000, jobTimeout: 120_000, qps: 3, burst: 100, strategy: 'job' });
});

test('durations, sizes and addresses are read in each of their spellings', async (t) => {
  const ttls = await Promise.all(
    ['90', '90s', '15m', '1h30m', '7d', '1H'].map(async (ttl) => (await optionsFrom({ ttl })).ttl / 1000),
  );
  t.deepEqual(ttls, [90, 90, 900, 5400, 604_800, 3600]);
  t.like(await optionsFrom({ maxLogSize: '2Mi', listen: '[::1]:80', uiListen: 'off' }), {
    maxLogSize: 2 ** 21,
    listen: { host: '::1', port: 80 },
    uiListen: 'off',
  });
});

test('a config file as people save it reads like a clean one', async (t) => {
  const text =
    '\ufeff# Ours\r\n\r\nJob-Timeout: 5m\r\nenforce: [1.10]\r\nleaderElect: Yes\r\nstore: DIR\r\ntls: false\r\nnamespace:\r\n';
  for (const encoding of ['utf8', 'utf16le']) {
    const options = await optionsFrom({ config: config(Buffer.from(text, encoding)) });
    t.like(options, {
      jobTimeout: 300_000,
      enforce: ['1.10'],
      leaderElect: true,
      store: 'dir',
      tls: 'off',
      namespace: undefined,
    });
  }
});

test('paths in the file are relative to it, and --input implies the file strategy', async (t) => {
  const file = config('input: [results, "-"]');
  t.like(await optionsFrom({ config: file }), {
    strategy: 'file',
    input: [join(dirname(file), 'results'), '-'],
  });
});

test('the variables that Kubernetes makes for a Service of our name are no options', async (t) => {
  const links = ['PORT', 'SERVICE_HOST', 'SERVICE_PORT_METRICS', 'PORT_9980_TCP_ADDR', 'UI_PORT'];
  await t.notThrowsAsync(
    optionsFrom({}, Object.fromEntries(links.map((name) => [`KUBE_BENCH_EXPORTER_${name}`, 'tcp://x']))),
  );
});

for (const [flags, message, environment] of [
  [{ ttl: '0' }, /^--ttl cannot be "0": expected a duration above zero/],
  [{ ttl: '5 parsecs' }, /^--ttl cannot be "5 parsecs"/],
  [{ jobTimeout: '1h30' }, /^--job-timeout cannot be "1h30"/],
  [{ strategy: 'deamonset' }, /did you mean daemonset\?/],
  [{ concurrency: '1.5' }, /expected a whole number/],
  [{ listen: ':99999' }, /expected an address/],
  [{ schedule: 'hourly' }, /^--schedule cannot be "hourly"/],
  [{ timezone: 'Mars/Olympus' }, /expected a time zone/],
  [{ nodeSelector: 'a: b' }, /^--node-selector .* is not a label selector/],
  [{ namespace: 'Audit' }, /expected a Kubernetes name/],
  [{ strategy: 'file' }, /Add --input/],
  [{ strategy: 'pod', input: ['x'] }, /--input implies --strategy file/],
  [{ store: 'cluster', input: ['x'] }, /^--store cluster is for/],
  [{ tls: 'files' }, /needs both --tls-cert-file and --tls-key-file/],
  [{ config: '/no/such.yaml' }, /^Cannot read the config file/],
  [
    { config: config('ttl: 1h\njobTimout: 1m') },
    /config\.yaml:2: jobTimout is not an option\. Did you mean jobTimeout\?/,
  ],
  [{ config: config('\nburst: many') }, /config\.yaml:2: burst cannot be "many"/],
  [{ config: config('jobTimeout: 1m\njob-timeout: 2m') }, /sets jobTimeout a second time/],
  [{ config: config('- ttl') }, /must hold one "option: value" a line/],
  [
    {},
    /^KUBE_BENCH_EXPORTER_TLL is not an option\. Did you mean KUBE_BENCH_EXPORTER_T(TL|LS)\?/,
    { KUBE_BENCH_EXPORTER_TLL: '1h' },
  ],
]) {
  test(`a wrong option is named: ${message}`, (t) =>
    t.throwsAsync(optionsFrom(flags, environment), { instanceOf: UsageError, message }));
}
