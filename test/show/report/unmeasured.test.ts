import test from 'ava';
import { formatNames } from '../../../src/show/report/formats.js';
import { runCli } from '../../support/cli.js';
import { sharedPath, withShared } from '../../support/shared.js';
import { control, nodeView } from '../metrics/views.js';
import { evidenceOf, rendered, viewOf } from './decided.js';

const unscored = control('4.2.9', { scored: false });
const viewWith = (...outcomes) =>
  viewOf(outcomes.map((one, index) => nodeView(`n${index}`, { outcomes: [one] })));
const summaryOf = async (view) => JSON.parse(await rendered(view, 'json'));

for (const status of ['WARN', 'FAIL']) {
  test(`a ${status} whose audit did not run is called measured in no format`, async (t) => {
    for (const format of formatNames)
      t.notRegex(await rendered(viewWith([unscored, status, true]), format), /measured/);
  });
}

test('a WARN whose audit did not run leaves the verdict open, unless another node measured it', async (t) => {
  t.like(await summaryOf(viewWith([unscored, 'WARN', true], [unscored, 'PASS'])), {
    verdict: 'inconclusive',
    headline: '1 control could not be checked',
    controlCounts: { WARN: 0, UNRUN: 1 },
  });
  t.like(await summaryOf(viewWith([unscored, 'WARN', true], [unscored, 'WARN'])), {
    headline: '1 measured warning',
  });
});

test('a measured WARN is not hidden by the nodes on which its control is manual, nor the other way', async (t) => {
  const manual = [{ ...unscored, manual: true }, 'WARN'];
  t.like(await summaryOf(viewWith(manual, manual, [unscored, 'WARN'])), { verdict: 'warning' });
  t.like(await summaryOf(viewWith(manual, [unscored, 'PASS'], [unscored, 'PASS'])), {
    controlCounts: { WARN: 0, MANUAL: 1 },
  });
  t.like(await summaryOf(viewWith(manual, [unscored, 'WARN', true])), {
    controlCounts: { WARN: 0, UNRUN: 1 },
  });
});

test('a FAIL with no evidence says that the audit printed nothing, and shows the command', async (t) => {
  const evidence = evidenceOf({ audit: 'stat /etc/unit.conf', expected: "'permissions' is present" });
  for (const format of ['table', 'markdown', 'html', 'junit'])
    t.regex(
      await rendered(viewWith([unscored, 'FAIL']), format, {}, evidence),
      /audit printed nothing[^]*stat \/etc\/unit\.conf/,
    );
});

test('every format shows the line that fails, wherever it stands among those that pass', async (t) => {
  const lines = Array.from({ length: 30 }, (_, index) => `***pod_name: web-${index} is_compliant: true`);
  const actual = lines.with(25, '***pod_name: culprit is_compliant: false').join('\n');
  const evidence = evidenceOf({ actual, expected: "'is_compliant' is equal to 'true'" });
  for (const format of formatNames)
    t.regex(await rendered(viewWith([unscored, 'WARN']), format, {}, evidence), /culprit/, format);
});

withShared()('the recorded cases name their culprit, and call nothing measured that was not', async (t) => {
  const output = async (name, ...args) =>
    (await runCli([...args, '--input', sharedPath(`cases/${name}.json`)])).stdout;
  t.regex(await output('c1-offender-past-the-cut', 'report'), /rogue-agent/);
  t.regex(await output('c2-offender-eighth', 'status', '5.2.3'), /rogue-agent/);
  t.regex(await output('f1-refused-called-measured', 'report'), /WARN \(not run\)/);
  t.regex(await output('f2-starboard-manual', 'report'), /WARN \(manual\)/);
});
