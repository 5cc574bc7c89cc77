import test from 'ava';
import { entry, envelope, parse, section, verdict } from './outputs.js';

const entries = (count, more = {}, first = 0) =>
  Array.from({ length: count }, (_, index) => entry(`${first + index}`, 'PASS', more));
const run = (...lists) =>
  envelope(lists.map((results, index) => section(`${index}`, `target-${index}`, results)));
const pod = (name, compliant) => `pod_name: ${name} é "quoted" \\ is_compliant: ${compliant}`;

test('2,000 controls are read, and one more refused, in one section or many runs', async (t) => {
  t.is((await parse(run(entries(2000)))).runs[0].results.length, 2000);
  for (const log of [
    run(entries(2001)),
    run(entries(1000), entries(1001)),
    run(entries(1000)) + run(entries(1001, {}, 1000)),
  ])
    t.like((await parse(log)).failure, {
      reason: 'too_large',
      message: 'The run holds over 2,000 controls. If it joins several nodes, give each section a node_name.',
    });
});

test('a run with over 8 MiB of text to keep is refused, in one section or many', async (t) => {
  const wordy = { actual_value: 'x '.repeat(8000) };
  for (const log of [run(entries(600, wordy)), run(...entries(600, wordy).map((one) => [one]))])
    t.regex((await parse(log)).failure.message, /over 8 MiB of evidence/);
});

for (const pods of [500, 30_000]) {
  test(`of ${pods} pods, those that offend lead the evidence, however the log is split`, async (t) => {
    const offenders = [pods / 2, pods - 1];
    const actual_value = Array.from({ length: pods }, (_, index) =>
      pod(index, !offenders.includes(index)),
    ).join('\n');
    const log = run([
      entry('1', 'WARN', { actual_value, expected_result: "'is_compliant' is equal to 'true'" }),
    ]).replaceAll('é', '\\u00e9');
    const whole = await parse(log);
    const { actual } = whole.runs[0].results[0].evidence;
    t.deepEqual(actual.split('\n', 3), [...offenders.map((index) => pod(index, false)), pod(0, true)]);
    t.true(Buffer.byteLength(actual) <= 16 * 1024);
    for (const size of [4099, 65_537, 100_003]) t.deepEqual(await parse(log, { sizes: [size] }), whole);
  });
}

test('a long string is never split within an escape', async (t) => {
  for (let shift = 0; shift < 12; shift++) {
    const actual_value = `${'x'.repeat(shift)}${'\\"\u0001\n'.repeat(70_000)}Killed`;
    t.is(await verdict(run([entry('1', 'PASS', { actual_value }), entry('2', 'FAIL')])), 'ERROR FAIL');
  }
});
