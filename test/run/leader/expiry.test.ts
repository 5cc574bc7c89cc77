import test from 'ava';
import { watchExpiry } from '../../../src/run/leader/lease.js';

const held = (renewTime) => ({ spec: { holderIdentity: 'pod', leaseDurationSeconds: 15, renewTime } });
const handedOver = { spec: { renewTime: 'b' } };
const answers = (deferMs, ...looks) => {
  const isFree = watchExpiry(15_000, deferMs);
  return looks.map(([lease, seconds]) => isFree(lease, seconds * 1000));
};

test('a daemon that defers lets replicas go first after a leader that it saw at work', (t) => {
  const looks = [
    [held('a'), 0],
    [held('b'), 2],
    [handedOver, 3],
    [handedOver, 8],
  ];
  t.deepEqual(answers(0, ...looks), [false, false, true, true]);
  t.deepEqual(answers(5000, ...looks), [false, false, false, true]);
});

test('a daemon that defers waits no longer than others for its own forerunner', (t) => {
  t.deepEqual(answers(5000, [handedOver, 0]), [true]);
  t.deepEqual(answers(5000, [held('a'), 0], [held('a'), 14], [held('a'), 15]), [false, false, true]);
});
