import test from 'ava';
import { checkCapacity } from '../../../../src/run/doctor/checks/capacity.js';

const defaults = { strategy: 'job', concurrency: 10, qps: 50, ttl: 900_000 };

test('the defaults cover 500 nodes', (t) => {
  t.like(checkCapacity(defaults, 500), { level: 'ok' });
});

test('either cure for too many nodes works', (t) => {
  const { level, cure } = checkCapacity(defaults, 5000);
  t.is(level, 'warn');
  t.is(cure, 'Use --ttl 120m, or --concurrency 80 and --strategy pod, which bypasses the Job controller.');
  t.like(checkCapacity({ ...defaults, ttl: 120 * 60_000 }, 5000), { level: 'ok' });
  t.like(checkCapacity({ ...defaults, concurrency: 80, strategy: 'pod' }, 5000), { level: 'ok' });
});

test('no concurrency makes up for the Job controller, or for a low qps', (t) => {
  t.regex(checkCapacity({ ...defaults, concurrency: 1000 }, 5000).cure, /or --strategy pod/);
  t.regex(checkCapacity({ ...defaults, qps: 1 }, 500).cure, /or --qps 4\./);
});
