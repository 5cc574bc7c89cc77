import test from 'ava';
import { Listeners } from '../../../src/core/model/listeners.js';

test('a listener hears of changes only while its signal has not aborted', (t) => {
  const listeners = new Listeners();
  const heard = [];
  const term = new AbortController();
  listeners.add((name) => heard.push(`always ${name}`));
  listeners.add((name) => heard.push(`leading ${name}`), term.signal);
  listeners.notify('a');
  term.abort();
  listeners.add((name) => heard.push(`late ${name}`), term.signal);
  listeners.notify('b');
  t.deepEqual(heard, ['always a', 'leading a', 'always b']);
});
