import { gzipSync } from 'node:zlib';
import test from 'ava';
import { parseOutput } from '../../../src/collect/parse/parse-output.js';
import { array, arrayByLine, entry, envelope, parse, perLine, section, verdict, worker } from './outputs.js';

const clean = await parse(envelope(worker()));
const pretty = envelope(worker(), 2);
const eachLine = (text, change) => text.split('\n').map(change).join('\n');
const warning = 'W0131 08:00:00.000001      12 util.go:96] Unable to find "kubectl"';

test('an entry becomes a control, a status and evidence', (t) => {
  t.deepEqual(clean.runs[0].results[0], {
    control: {
      benchmark: 'cis-1.12',
      target: 'node',
      chapter: '4',
      chapterTitle: 'The node',
      section: '4.1',
      sectionTitle: 'Files',
      id: '4.1.1',
      title: 'Check 4.1.1 – “quoted” 🔒',
      scored: true,
      manual: false,
      remediation: 'Set it to {"a": [1]} or \\ {',
    },
    status: 'FAIL',
    auditError: false,
    evidence: { actual: 'mode=644', expected: 'mode is 600', reason: '', audit: 'stat -c %a /etc/example' },
  });
});

for (const [form, input] of Object.entries({
  'as an array': array(worker()),
  'a section a line': perLine(worker()),
  'as pretty-printed sections': perLine(worker(), 2),
  'as an array with a section a line': arrayByLine(worker()),
  'pretty-printed': pretty,
  'indented as a whole': eachLine(array(worker(), 2), (line) => `    ${line}`),
  'without totals': JSON.stringify({ Controls: worker() }),
  "inside another tool's object": JSON.stringify({ tool: 'x', report: { sections: worker() } }),
  'with a byte order mark and CRLF': `\ufeff${pretty.replaceAll('\n', '\r\n')}`,
  'with CR alone': pretty.replaceAll('\n', '\r'),
  'as UTF-16': Buffer.from(`\ufeff${pretty}`, 'utf16le'),
  'as UTF-16 without a mark': Buffer.from(pretty, 'utf16le'),
  'as big-endian UTF-16': Buffer.from(`\ufeff${pretty}`, 'utf16le').swap16(),
  'in colour': pretty.replace(/"\w+":/g, '\x1b[1;34m$&\x1b[0m'),
  "with kubectl's --prefix": eachLine(pretty, (line) => `[pod/kube-bench-x7/kube-bench] ${line}`),
  'with statuses in another case': pretty.replace('"FAIL"', '" Fail"').replace('"PASS"', '"pass"'),
  'with keys in another case': pretty.replace(/"\w+":/g, (key) => key.toUpperCase()),
  'starting in the middle of a line': `cannot read "x": {${envelope(worker())}`,
  'with stderr between its lines': eachLine(pretty, (line) => `${line}\n${warning}\n[WARN] x\n{"status":1}`),
  'with stderr between its sections': perLine(worker()).replace('\n', `\n${warning}\n{"level":"info"}\n`),
  'with stderr inside its line': envelope(worker()).replace(/^.{1100}/, `$&${warning}\n`),
  'before a log line that looks like a section': `${pretty}\n{"node_type":"node","version":"1"}`,
})) {
  test(`output ${form} reads like clean output`, async (t) => t.deepEqual(await parse(input), clean));
}

test("a run's time is that of its last line", async (t) => {
  const log = `${eachLine(array(worker(), 2), (line) => `2027-01-31T08:00:0${line === ']' ? 5 : 0}.123456789Z ${line}`)}
2027-01-31T09:00:00Z sleeping`;
  t.deepEqual(await parse(log), {
    runs: [{ ...clean.runs[0], loggedAt: Date.parse('2027-01-31T08:00:05.123Z') }],
  });
});

test('an old version, with fewer keys, still gives a remedy and says what is scored', async (t) => {
  const old = {
    test_number: '2.1',
    test_desc: 'A check (Not Scored)',
    test_info: ['Mend it'],
    status: 'WARN',
  };
  const { runs } = await parse(
    perLine([section('2', 'node', [old]), section('3', 'etcd', [], { tests: null })]),
  );
  t.like(runs[0].results, [{ control: { remediation: 'Mend it', scored: false } }]);
});

test('an id written as a number is read as written', async (t) => {
  const { runs } = await parse(envelope(worker()).replace('"4.1.1"', '1.10'));
  t.is(runs[0].results[0].control.id, '1.10');
});

test('a control that is repeated keeps its worst status, but not across targets', async (t) => {
  const repeated = ['PASS', 'FAIL', 'WARN'].map((status) => entry('V-1', status));
  t.is(
    await verdict(array([section('1', 'master', repeated), section('2', 'node', [entry('V-1', 'PASS')])])),
    'FAIL PASS',
  );
});

for (const [input, what, message] of [
  ['\n \n', 'nothing', /is empty/],
  ['[INFO] 4 Worker\n[FAIL] 4.1.1 A check\n', 'the text report', /run kube-bench with --json/],
  ['<testsuites>\n</testsuites>', 'JUnit', /run kube-bench with --json/],
  [gzipSync(pretty), 'gzip', /Unpack it/],
  [
    'no config at https://me:hunter2@host\n',
    'an error',
    /last line: no config at https:\/\/\[redacted\]@host$/,
  ],
  ['I0131 08:00:00.000001 1 check.go:310] Output:\n "hunter2"', 'verbose logging', /--json\.$/],
  ['{"Controls":null,"Totals":{}}', 'no sections', /holds no checks/],
  [`${pretty}\n${envelope([section('4', 'node', [])])}`, 'a latest run without checks', /holds no checks/],
  [envelope([section('4', 'node', [{ status: 'FAIL' }])]), 'a result without an id', /no test_number/],
  [envelope([section('4', 'node', ['@{status=FAIL}'])]), 'results turned to text', /"results" is not a list/],
  [array([...worker(), { name: 'x' }]), 'a stranger among sections', /has no "tests"/],
  [array(worker('FAIL', { scanned_at: '01/02/2027' })), 'an unclear time', /scanned_at is not a time/],
  [
    `[pod/a/c] ${array(worker())}\n[pod/b/c] ${array(worker('PASS'))}`,
    'the logs of two pods',
    /several pods/,
  ],
]) {
  test(`output that holds ${what} is no success, and says why`, async (t) => {
    const { failure } = await parse(input);
    t.is(failure.reason, 'no_results');
    t.regex(failure.message, message);
  });
}

test('the limit on size is exact', async (t) => {
  const maxBytes = Buffer.byteLength(pretty);
  t.is(await verdict(pretty, { maxBytes }), 'FAIL PASS WARN');
  t.is(await verdict(`${pretty}\n`, { maxBytes }), 'too_large');
});

test('an endless source is refused, and closed', async (t) => {
  t.plan(2);
  async function* endless() {
    try {
      for (;;) yield Buffer.alloc(65536, 'x');
    } finally {
      t.pass();
    }
  }
  t.like(await parseOutput(endless(), { maxBytes: 1024 * 1024 }), {
    failure: {
      reason: 'too_large',
      message: 'The output is larger than 1 MiB. Run kube-bench without -v, or raise --max-log-size.',
    },
  });
});

test('64 levels of nesting are read, and 65 refused', async (t) => {
  const nested = (levels) => `{"x":${'['.repeat(levels - 1)}${']'.repeat(levels - 1)},${pretty.slice(1)}`;
  t.is(await verdict(nested(64)), 'FAIL PASS WARN');
  t.is(await verdict(nested(65)), 'too_large');
});

test('what the source throws is thrown', async (t) => {
  const error = new Error('connection reset');
  async function* failing() {
    yield Buffer.from(pretty);
    throw error;
  }
  await t.throwsAsync(parseOutput(failing(), { maxBytes: 1e6 }), { is: error });
});

test('a line of several megabytes reads the same in any chunks', async (t) => {
  const long = entry('4.1.1', 'PASS', {
    actual_value: `${'é\\"\n'.repeat(400_000)}Error from server (Forbidden)`,
  });
  const input = envelope([section('4', 'node', [long, entry('4.1.2', 'FAIL')])]);
  t.is(await verdict(input), 'ERROR FAIL');
  t.deepEqual(await parse(input, { sizes: [65_537] }), await parse(input));
});
