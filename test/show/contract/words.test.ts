import test from 'ava';
import {
  formatFailingSince,
  formatScope,
  listGroupShares,
} from '../../../src/show/contract/finding-words.js';

const none = { PASS: 0, FAIL: 0, WARN: 0, INFO: 0, ERROR: 0, WAIVED: 0, STALE: 0 };
const linesOf = (groups, check = 'automated') =>
  listGroupShares({
    check,
    groups: Object.entries(groups).map(([name, counts]) => ({ name, counts: { ...none, ...counts } })),
  });

test('pools that fail whole come first, and a stale pass does not make a pool sound', (t) => {
  t.deepEqual(
    linesOf({
      batch: { FAIL: 1, PASS: 2, WAIVED: 1 },
      general: { STALE: 2 },
      gpu: { FAIL: 1 },
      pci: { FAIL: 3 },
    }),
    [
      'FAIL on the one node of gpu, all 3 of pci, 1 of 4 in batch, none of general (2 stale)',
      'WAIVED on 1 of 4 in batch',
    ],
  );
});

test('nothing is said of pools where there are none, or where nothing was measured', (t) => {
  t.deepEqual(linesOf({ '': { FAIL: 2 } }), []);
  t.deepEqual(linesOf({ pci: { WARN: 2 } }, 'manual'), []);
});

test('many pools are summed, and no failing node is lost', (t) => {
  const pools = (prefix, counts) => Array.from({ length: 8 }, (_, index) => [`${prefix}${index}`, counts]);
  const [line] = linesOf(Object.fromEntries([...pools('bad', { FAIL: 2 }), ...pools('good', { PASS: 1 })]));
  t.regex(line, /all 2 of bad5, 4 in 2 more groups, none of 8 other groups$/);
});

test('nodes that are shown together each keep their own "failing since"', (t) => {
  const noteOf = (...days) =>
    formatFailingSince(
      days.map((day, index) => ({ node: `n${index}`, failingSince: day && `2027-01-0${day}T08:00:00.000Z` })),
    );
  t.is(noteOf(1, 1), 'Failing since 2027-01-01 08:00 UTC');
  t.is(noteOf(2, 1, 2), 'Failing since 2027-01-01 08:00 UTC on n1; since 2027-01-02 08:00 UTC on n0, n2');
  t.is(
    noteOf(1, 2, 3, 4),
    'Failing since 2027-01-01 08:00 UTC on n0; since 2027-01-04 08:00 UTC on n3; 2 nodes in between',
  );
  t.is(noteOf(undefined), '');
});

test('what a waiver covers names every key that narrows it, or says that none does', (t) => {
  t.is(formatScope({ controls: ['4.1.9'], benchmark: ['cis-1.12'] }), '4.1.9 of cis-1.12, everywhere');
  const scope = {
    ...{ controls: ['5.*'], title: 'admin', target: ['policies'], subjects: ['Group:sre'] },
    ...{ nodes: ['a', 'b'], nodeSelector: 'pool=x', groups: ['pci'], clusters: ['prod-*'] },
  };
  t.is(
    formatScope(scope),
    '5.* in target policies titled "admin", for subject Group:sre on nodes a, b on nodes labelled pool=x in group pci in cluster prod-*',
  );
});
