import test from 'ava';
import { parseSelector } from '../../../src/core/model/selector.js';

const labels = { pool: 'a', 'example.com/size': '8', empty: '' };

test('every form of Kubernetes selector matches as kubectl would', (t) => {
  const matching = [
    '',
    'pool=a',
    'pool == a',
    'pool!=b',
    'zone!=b',
    'pool',
    '!spot',
    'empty=',
    'pool in (b, a),!constructor',
    'zone notin (a)',
    'example.com/size>4',
  ];
  const others = [
    'pool=b',
    'pool!=a',
    'spot',
    '!pool',
    'pool in (b,c)',
    'pool notin (a)',
    'pool=a,spot',
    'example.com/size<4',
    'zone=',
  ];
  t.deepEqual(
    [...matching, ...others].filter((selector) => parseSelector(selector)(labels)),
    matching,
  );
});

test('a selector that is none names the term', (t) => {
  for (const term of ['pool: a', 'pool in a', '=a'])
    t.throws(() => parseSelector(`x=y,${term}`), { message: new RegExp(`^"${term}" is not`) });
});
