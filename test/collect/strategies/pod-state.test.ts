import test from 'ava';
import { plausibleTime } from '../../../src/collect/strategies/pod-state.js';

test("a result's time lies between its pod's creation and now, and never before the pod", (t) => {
  const pod = { createdAt: 100 };
  t.deepEqual(
    [50, 150, 999, undefined].map((time) => plausibleTime(time, pod, 200)),
    [100, 150, 200, 200],
  );
  t.is(plausibleTime(150, pod, 40), 100);
});
