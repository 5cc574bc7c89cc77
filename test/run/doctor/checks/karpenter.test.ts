import test from 'ava';
import { judgePools } from '../../../../src/run/doctor/checks/karpenter.js';

const hour = 3_600_000;
const pool = (name, consolidateAfter) => ({ metadata: { name }, spec: { disruption: { consolidateAfter } } });
const node = (name, skip) => ({ labels: { 'karpenter.sh/nodepool': name }, skip });

test('a pool that waits longer than the gap between scans is named, with a cure that works', (t) => {
  const pools = [pool('quick', '30s'), pool('slow', '45m'), pool('slower', '1h30m0s')];
  const { level, message, cure } = judgePools(pools, [], hour);
  t.is(level, 'warn');
  t.regex(message, /every 42m.*: slow \(45m\), slower \(1h30m0s\)\.$/);
  t.regex(cure, /--ttl 180m, or a consolidateAfter of at most 30m/);
  t.like(judgePools(pools, [], 3 * hour), { level: 'ok' });
  t.like(judgePools([pool('slow', '30m')], [], hour), { level: 'ok' });
});

test('a pool that never consolidates, has no setting, or is not scanned is no warning', (t) => {
  const pools = [pool('never', 'Never'), { metadata: { name: 'bare' } }, pool('gpu', '2h')];
  t.like(judgePools(pools, [node('gpu', 'excluded')], hour), { level: 'ok' });
  t.like(judgePools(pools, [node('gpu', 'excluded'), node('gpu')], hour), { level: 'warn' });
});
