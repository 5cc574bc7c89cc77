import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { parse } from 'csv-parse/sync';
import { waiverText } from '../../decide/waivers/waiver-text.js';
import { failing, hour, iso, passing, World } from '../../keep/archive/world.js';
import { noon } from '../../keep/store/runs.js';
import { runCli } from '../../support/cli.js';
import { tempFolder } from '../../support/temp.js';

const hostile = '=<img src=x>\u001b[2J';
const at = (hours) => iso(noon + hours * hour);

/** A bad node is waived after an hour, and gives way to a sound one after two. Another is never scanned. */
async function story() {
  const world = new World();
  await world.scan('bad', failing);
  world.join('broken', { group: hostile });
  await world.fail('broken', 'image_pull');
  await world.pass(hour);
  await world.decide(waiverText({ controls: '[4.2.1]', reason: "'=<img src=x>'" }));
  await world.pass(hour);
  world.leave('bad');
  await world.scan('sound', passing);
  await world.pass(2 * hour);
  return world.folder;
}

const archive = await story();
const ask = (...args) => runCli([...args, '--archive', archive]);
const audit = (...args) => ask('audit', '--from', at(0), '--to', at(4), ...args);

test('report --at takes every filter, with the waivers of then', async (t) => {
  const failOn = (hours) => ask('report', '--at', at(hours), '--group', 'general', '--fail-on', 'FAIL');
  const [before, after] = await Promise.all([failOn(0.5), failOn(1.5)]);
  t.is(before.exitCode, 3);
  t.regex(before.stdout, /seen 4\.2\.1/);
  t.is(after.exitCode, 0);
  t.regex(after.stdout, /WAIVED +4\.2\.1/);
});

test('report --at exits 1 before the archive began and after it ends', async (t) => {
  const [early, late] = await Promise.all([-1, 4.5].map((hours) => ask('report', '--at', at(hours))));
  t.like(early, { exitCode: 1, stdout: '' });
  t.regex(early.stderr, /The archive begins at 2026-06-01T12:00/);
  t.is(late.exitCode, 1);
  t.regex(late.stderr, /in a gap: nothing later has been archived/);
});

test('the table opens on the answer, and passes on no control character', async (t) => {
  const { stdout } = await audit();
  t.regex(stdout, /^3 +nodes seen \(1 never had a fresh result\)\n50% +of node-hours covered \(4 of 8\)$/m);
  t.regex(stdout, /^2h +median time to mend/m);
  t.false(stdout.includes('\u001b'));
});

test("the HTML has its chart and every node, and others' text stays text", async (t) => {
  const file = join(tempFolder(), 'audit.html');
  t.like(await audit('--output', file), { exitCode: 0, stdout: '' });
  const html = readFileSync(file, 'utf8');
  t.regex(html, /<strong>50%<\/strong> of node-hours covered[^]*<svg[^]*>broken<[^]*>bad<[^]*>sound</);
  t.regex(html, /&lt;img src=x/);
  t.notRegex(html, /<img|<script/);
});

test('the CSV and the JSON list the same, and no cell starts a formula', async (t) => {
  const [csv, json] = await Promise.all(['csv', 'json'].map((format) => audit('--format', format)));
  const rows = parse(csv.stdout.trimEnd(), { columns: true, bom: true });
  t.deepEqual(
    rows.map(({ type, name, seconds, state }) => `${type} ${name} ${seconds} ${state}`.trim()),
    [
      'episode cis-1.12/node/4.2.1 7200 mended',
      'waiver a',
      'node bad 7200 deleted',
      'node broken 14400 present',
      'lapse broken 14400 unscanned',
      'node sound 7200 present',
    ],
  );
  t.false(rows.flatMap(Object.values).some((cell) => cell.startsWith('=')));
  t.like(JSON.parse(json.stdout), {
    episodes: [{ control: '4.2.1', waivedAt: at(1), secondsToMend: 7200 }],
    nodes: [{ name: 'bad' }, { name: 'broken', group: hostile }, { name: 'sound' }],
  });
});

test('a question without its archive or its period says what to add', async (t) => {
  const [noArchive, noPeriod, empty] = await Promise.all([
    runCli(['report', '--at', at(1)]),
    ask('audit'),
    runCli(['archive', 'verify', '--archive', tempFolder()]),
  ]);
  t.regex(`${noArchive.exitCode} ${noArchive.stderr}`, /^2 .*Add --archive/);
  t.regex(`${noPeriod.exitCode} ${noPeriod.stderr}`, /^2 .*--from/);
  t.regex(`${empty.exitCode} ${empty.stderr}`, /^1 .*There is no archive/);
});

test('verify gives the last hash, and it and audit exit 1 on a segment that is missing', async (t) => {
  const intact = await ask('archive', 'verify');
  t.is(intact.exitCode, 0);
  t.regex(intact.stdout, /intact: 3 segments with 0 gaps[^]*SHA-256: [\da-f]{64}$/);

  const folder = await story();
  rmSync(join(folder, '2026-06-01', readdirSync(join(folder, '2026-06-01'))[1]));
  for (const command of [
    ['archive', 'verify'],
    ['audit', '--from', at(0)],
  ]) {
    const { exitCode, stderr } = await runCli([...command, '--archive', folder]);
    t.regex(`${exitCode} ${stderr}`, /^1 .*2026-06-01\/0000000002\.jsonl\.gz is missing/);
  }
});
