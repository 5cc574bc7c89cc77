import test from 'ava';
import { checkClock } from '../../../../src/run/doctor/diagnose.js';

test('a wrong clock is a warning that says which way, and by how much', (t) => {
  t.like(checkClock(900), { level: 'ok' });
  t.regex(checkClock(3_600_400).message, /1h ahead of the API server/);
  t.regex(checkClock(-90_000).message, /1m 30s behind the API server/);
});
