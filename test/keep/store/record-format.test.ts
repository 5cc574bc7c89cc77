import { readFileSync } from 'node:fs';
import test from 'ava';
import fc from 'fast-check';
import { recordKey } from '../../../src/keep/store/backend.js';
import { Catalog } from '../../../src/keep/store/catalog.js';
import { createDirBackend } from '../../../src/keep/store/dir-backend.js';
import { decodeHistory, encodeHistory } from '../../../src/keep/store/history-format.js';
import {
  decodeRecord,
  encodeEvidence,
  encodeRecord,
  openEvidence,
} from '../../../src/keep/store/record-format.js';
import { Store } from '../../../src/keep/store/store.js';
import { tempFolder } from '../../support/temp.js';
import { control, good, noon, quiet, recordAfter, results } from './runs.js';

// Users have files like this one. It is never edited or made anew: a new format adds a sample of its own.
const format1 = readFileSync('test/fixtures/records/format-1.jsonl');

async function storeWith(bytes) {
  const store = new Store(createDirBackend(tempFolder({ 'a-ca978112ca1b.jsonl': bytes }), quiet), quiet);
  await store.load({ follow: false, signal: new AbortController().signal });
  return store;
}

test('a record of format 1 opens whole, under the name that it has always had', async (t) => {
  const store = await storeWith(format1);
  t.is(recordKey('a'), 'a-ca978112ca1b');
  t.deepEqual(store.records.get('a'), {
    node: 'a',
    uid: 'uid-a',
    scan: {
      run: `run-${noon + 2000}`,
      at: noon + 2000,
      firstAt: noon,
      image: 'scanner:1',
      templateHash: 'h',
      outcomes: [
        { control: control('4.1.1'), status: 'ERROR', auditError: true },
        { control: control('4.1.2'), status: 'PASS', auditError: false },
      ],
      failingSince: { 0: noon + 2000 },
    },
    attempt: {
      run: 'run-later',
      at: noon,
      reason: 'timeout',
      message: 'It went wrong.',
      templateHash: 'h',
      count: 1,
      incompleteCount: 0,
    },
    changes: [
      {
        kind: 'benchmark',
        at: noon + 1000,
        from: 'cis-1.11',
        to: 'cis-1.12',
        gained: ['4.1.1', '4.1.2'],
        lost: ['4.1.9'],
      },
      {
        kind: 'regressed',
        at: noon + 2000,
        control: {
          benchmark: 'cis-1.12',
          target: 'node',
          id: '4.1.1',
          title: 'Control 4.1.1',
          manual: false,
        },
        from: 'PASS',
        to: 'ERROR',
      },
    ],
  });
  t.deepEqual((await store.evidence({ name: 'a', scan: store.records.get('a').scan }))(control('4.1.2')), {
    actual: 'seen 4.1.2',
    expected: 'better',
    reason: '',
    audit: 'look',
  });
});

test('no cut of a record is taken for a record', async (t) => {
  for (let length = 0; length < format1.length; length += 13) {
    t.is((await storeWith(format1.subarray(0, length))).records.size, 0, `cut at ${length}`);
  }
});

test('any text survives in titles and evidence', (t) => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\n["cis-1.12","node","y",', '"', '\\'),
  );
  fc.assert(
    fc.property(text, text, (title, actual) => {
      const run = good(noon, {}, { results: results({ x: ['FAIL', { title }], y: 'PASS' }, actual) });
      const document = encodeRecord(recordAfter([run]), encodeEvidence(run.results));
      t.is(decodeRecord(document, new Catalog()).scan.outcomes[0].control.title, title);
      t.is(openEvidence(document.evidence)(control('y')).actual, `${actual} y`);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('a history of format 3 opens whole', (t) => {
  const head = readFileSync('test/fixtures/records/history-3.jsonl');
  const history = decodeHistory({ head });
  t.like(history, { loggedUntil: { opened: 1798274463000 }, postedUntil: { opened: 1798274462999 } });
  t.deepEqual([history.baselines.length, history.episodes.length], [2, 26]);
  t.deepEqual({ ...JSON.parse(encodeHistory(history).head), format: 3 }, JSON.parse(head));
});
