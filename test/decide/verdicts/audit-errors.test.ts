import test from 'ava';
import { entry, resultsOf } from '../../collect/parse/outputs.js';

const kubectl = 'kubectl get pods -A | grep -c x';
const forbidden = 'Error from server (Forbidden): pods is forbidden';
const judged = async (...entries) =>
  (await resultsOf(...entries))
    .map(({ status, auditError }) => `${status}${auditError ? '!' : ''}`)
    .join(' ');

for (const actual_value of [
  forbidden,
  'Error from server (ServiceUnavailable): try later',
  'error: You must be logged in to the server (Unauthorized)',
  'The connection to the server localhost:8080 was refused - did you specify the right host or port?',
  'Unable to connect to the server: dial tcp: i/o timeout',
  '/bin/sh: kubectl: not found',
  '/bin/sh: line 1: kubectl: command not found',
]) {
  test(`"${actual_value}" spoils its own PASS and that of every other kubectl audit`, async (t) => {
    const refused = entry('1', 'PASS', { audit: kubectl, actual_value });
    t.is(
      await judged(entry('0', 'PASS', { audit: kubectl }), refused, entry('2', 'PASS')),
      'ERROR! ERROR! PASS',
    );
  });
}

test('a FAIL or WARN whose audit did not run keeps its status, and is marked', async (t) => {
  const reason = 'failed to run: "ps", output: "", error: exit status 1';
  t.is(
    await judged(entry('1', 'FAIL', { reason }), entry('2', 'WARN', { actual_value: forbidden })),
    'FAIL! WARN!',
  );
});

test('a PASS for a process that was never found, or from a missing program, is an ERROR', async (t) => {
  const entries = [
    entry('1', 'PASS', { audit: 'ps -ef | grep $kubeletbin' }),
    entry('2', 'PASS', { actual_value: '/bin/sh: 1: journalctl: not found' }),
    entry('3', 'PASS', { actual_value: "cat: can't open '/etc/x': Permission denied" }),
    entry('4', 'PASS', { audit: kubectl }),
  ];
  t.is(await judged(...entries), 'ERROR! ERROR! ERROR! PASS');
});

test('a PASS from a pipeline whose filter broke off or was killed is an ERROR', async (t) => {
  const entries = [
    'jq: error (at <stdin>:812): Cannot iterate over null (null)\nNO_BINDINGS',
    'Killed\nNO_BINDINGS',
    'reason=OOMKilled\nNO_BINDINGS',
  ].map((actual_value, id) => entry(`${id}`, 'PASS', { audit: kubectl, actual_value }));
  t.is(await judged(...entries), 'ERROR! ERROR! PASS');
});

test('NotFound is an answer, and checks that run nothing cannot fail to run', async (t) => {
  const entries = [
    entry('1', 'PASS', { audit: kubectl, actual_value: 'Error from server (NotFound): no such role' }),
    entry('2', 'WARN', { type: 'manual', audit: 'ps -fC $kubeletbin' }),
    entry('3', 'INFO', { type: 'skip', audit: 'ps -fC $kubeletbin' }),
  ];
  t.is(await judged(...entries), 'PASS WARN INFO');
});

test('a status that is unknown or missing is an ERROR', async (t) => {
  t.is(await judged(entry('1', 'PASSED'), entry('2', undefined), entry('3', true)), 'ERROR! ERROR! ERROR!');
  t.is((await resultsOf(entry('1', 'OK')))[0].evidence.reason, 'unknown status "OK"');
});

test('a verdict in a merged file is not derived again', async (t) => {
  const entries = [
    entry('1', 'FAIL', { audit: kubectl, actual_value: forbidden, audit_error: false }),
    entry('2', 'PASS', { audit: kubectl, audit_error: false }),
    entry('3', 'ERROR', { audit_error: true }),
    entry('4', 'WARN', { audit_error: true }),
  ];
  t.is(await judged(...entries), 'FAIL PASS ERROR! WARN!');
});

test('a check without tests measured nothing', async (t) => {
  const results = await resultsOf(entry('1', 'WARN', { reason: 'There are no tests' }), entry('2', 'WARN'));
  t.deepEqual(
    results.map(({ control }) => control.manual),
    [true, false],
  );
});
