import test from 'ava';
import { emptyLease, merged, requestOn, withRequest } from '../../../src/run/leader/lease.js';

test('requests add up, and one for every node covers the others', (t) => {
  t.deepEqual(merged({ nodes: ['a', 'b'] }, { nodes: ['b', 'c'] }), { nodes: ['a', 'b', 'c'] });
  t.deepEqual(merged({ nodes: undefined }, { nodes: ['a'] }), { nodes: undefined });
  t.deepEqual(merged({ nodes: ['a'] }, { nodes: undefined }), { nodes: undefined });
});

test('a request too long for the Lease becomes one for every node', (t) => {
  const nodes = Array.from({ length: 5000 }, (_, index) => `node-${index}`);
  t.deepEqual(requestOn(withRequest(emptyLease('a'), { nodes })), { nodes: undefined });
});
