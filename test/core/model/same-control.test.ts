import test from 'ava';
import { findCounterpart } from '../../../src/core/model/same-control.js';

const ref = (benchmark, id, title, more = {}) => ({
  benchmark,
  target: 'master',
  id,
  title,
  manual: false,
  ...more,
});
const old = [
  ref('cis-1', '1.1.1', 'Lock the door (Scored)'),
  ref('cis-1', '1.2.9', 'Turn profiling off'),
  ref('cis-1', '1.3.2', 'Turn profiling off'),
  ref('cis-1', '1.4.1', 'No anonymous flag', { rule: 'anonymous' }),
];
const find = (...control) => findCounterpart(old, (one) => one)(ref(...control))?.id;

test('within a benchmark a control is its id, whatever its title', (t) => {
  t.is(find('cis-1', '1.1.1', 'Reworded'), '1.1.1');
  t.is(find('cis-1', '1.9.9', 'Lock the door (Scored)'), undefined);
});

test('across benchmarks it is its rule or its title within a target, and never its id', (t) => {
  t.is(find('cis-2', '1.1.7', 'lock the  door (Automated)'), '1.1.1');
  t.is(find('cis-2', '1.4.5', 'Refuse strangers', { rule: 'anonymous' }), '1.4.1');
  t.is(find('cis-2', '1.1.1', 'Shut the window'), undefined);
  t.is(find('cis-2', '1.1.1', 'Lock the door', { target: 'node' }), undefined);
});

test('a title that several components have is told by its section', (t) => {
  t.is(find('cis-2', '1.3.5', 'Turn profiling off'), '1.3.2');
  t.is(find('cis-2', '1.5.1', 'Turn profiling off'), undefined);
});
