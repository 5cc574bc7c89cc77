import test from 'ava';
import { array, arrayByLine, entry, envelope, parse, perLine, section, verdict, worker } from './outputs.js';

const failing = 'FAIL PASS WARN';
const mended = 'PASS PASS WARN';

for (const [shape, write] of Object.entries({
  envelopes: envelope,
  arrays: array,
  'pretty-printed envelopes': (sections) => envelope(sections, 2),
  'pretty-printed arrays': (sections) => array(sections, 2),
  'loose sections': perLine,
})) {
  const [older, newer] = [write(worker()), write(worker('PASS'))];

  test(`of several ${shape}, the latest wins`, async (t) => {
    t.is(await verdict(`${older}\n${older}\n${newer}\n`), mended);
  });

  test(`among ${shape}, a whole run wins after a head that was rotated away anywhere`, async (t) => {
    // The last few characters of a loose section cannot be told from noise, and need not be.
    for (let at = 1; at < older.length; at += 3) {
      const reach = write === perLine && at > older.indexOf('\n') ? `${older}\n` : '';
      t.is(await verdict(`${older.slice(at)}\n${reach}${newer}\n`), mended, `cut at ${at}`);
    }
  });

  test(`among ${shape}, a whole run wins over a later one that was cut anywhere`, async (t) => {
    for (let at = 1; at < newer.length; at += 3) {
      t.is(await verdict(`${older}\n${older}\n${newer.slice(0, at)}`), failing, `cut at ${at}`);
    }
  });
}

test('a whole run wins after one that was cut anywhere, even with no line break between them', async (t) => {
  for (const write of [envelope, array]) {
    const older = write(worker());
    for (let at = 1; at < older.length; at++) {
      t.is(await verdict(older.slice(0, at) + write(worker('PASS'))), mended, `cut at ${at}`);
    }
  }
});

test('loose sections whose last line is cut are truncated', async (t) => {
  const text = perLine(worker());
  for (let at = text.indexOf('\n') + 2; at < text.length; at++) {
    t.is(await verdict(text.slice(0, at)), 'truncated', `cut at ${at}`);
  }
});

test('loose sections whose first line is cut are truncated', async (t) => {
  const text = perLine(worker());
  for (let at = 1; at < text.indexOf('\n') - 4; at++)
    t.is(await verdict(text.slice(at)), 'truncated', `cut at ${at}`);
});

test('the cut start of a next run does not spoil the loose sections before it', async (t) => {
  t.is(await verdict(`${perLine(worker())}\n${perLine(worker('PASS')).slice(0, 200)}`), failing);
});

test('the cut end of an earlier run does not spoil the loose sections after it', async (t) => {
  t.is(await verdict(`${perLine(worker()).slice(-500)}\n${perLine(worker('PASS'))}`), mended);
});

test('loose sections that stop between two lines lose to the run before them', async (t) => {
  t.is(await verdict(perLine([...worker(), worker('PASS')[0]])), failing);
});

test('an older PASS does not hide the FAIL of a later run of fewer loose sections', async (t) => {
  t.is(await verdict(perLine([...worker('PASS'), worker('FAIL')[0]])), 'WARN FAIL PASS');
});

test('pretty-printed loose sections are truncated wherever a part of a section is left', async (t) => {
  const [first, second] = worker().map((one) => `${perLine([one], 2)}\n`);
  for (let at = 1; at < second.length - 1; at++)
    t.is(await verdict(first + second.slice(0, at)), 'truncated', `tail cut at ${at}`);
  const lines = first.split('\n');
  for (let lost = 1; lost < lines.length - 1; lost++)
    t.is(await verdict(lines.slice(lost).join('\n') + second), 'truncated', `${lost} lines lost`);
});

test('loose sections are truncated where kube-bench crashed, and a document is not', async (t) => {
  t.is(await verdict(perLine(worker().slice(0, 1)), { hasCrashed: true }), 'truncated');
  t.is(await verdict(envelope(worker()), { hasCrashed: true }), failing);
});

test('loose sections in any order are one run', async (t) => {
  t.is(await verdict(perLine(worker().reverse())), 'WARN FAIL PASS');
});

test('noise that leaves an object open does not swallow a loose section', async (t) => {
  t.is(await verdict(`{"message":\n${perLine(worker())}`), failing);
});

test('a damaged line in the middle of an array is never skipped', async (t) => {
  const lines = arrayByLine([section('1', 'master', [entry('1.1', 'FAIL')]), ...worker()]).split('\n');
  t.is(await verdict(lines.with(2, `oops ${lines[2].slice(40)}`).join('\n')), 'truncated');
});

const ofNode = (node_name, first, scanned_at = '2027-01-31T08:00:00.000Z') =>
  worker(first, { node_name, scanned_at });
const summary = ({ runs }) =>
  runs.map(({ node, scannedAt, results }) => [node, new Date(scannedAt).getUTCHours(), results[0].status]);

test('a merged file gives a run for each node, and holds what they share once', async (t) => {
  const read = await parse(
    arrayByLine([...ofNode('a', 'FAIL'), ...ofNode('b', 'PASS', '2027-01-31 10:00:00+01:00')]),
  );
  t.deepEqual(summary(read), [
    ['a', 8, 'FAIL'],
    ['b', 9, 'PASS'],
  ]);
  t.is(read.runs[0].results[0].control, read.runs[1].results[0].control);
  t.is(read.runs[0].results[1], read.runs[1].results[1]);
});

test('where merged files were joined, the newest scan of each node wins', async (t) => {
  const [newer, older] = [
    ofNode('a', 'PASS', '2027-01-31T09:00:00Z'),
    [...ofNode('a', 'FAIL'), ...ofNode('b', 'FAIL')],
  ];
  for (const input of [array([...newer, ...older]), `${array(newer)}\n${array(older)}`]) {
    t.deepEqual(summary(await parse(input)), [
      ['a', 9, 'PASS'],
      ['b', 8, 'FAIL'],
    ]);
  }
});

test('a merged file that was cut gives no node at all', async (t) => {
  for (const write of [arrayByLine, perLine]) {
    t.is(await verdict(write([...ofNode('a', 'PASS'), ...ofNode('b', 'FAIL')]).slice(0, -100)), 'truncated');
  }
});

test('the limit on size is for each node of a merged file', async (t) => {
  const merged = array(Array.from({ length: 50 }, (_, index) => ofNode(`n${index}`, 'FAIL')).flat());
  t.is((await parse(merged, { maxBytes: 2000 })).runs.length, 50);
  t.regex((await parse(merged, { maxBytes: 1000 })).failure.message, /node "n0" is larger than 1000 B/);
});
