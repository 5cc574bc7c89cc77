import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { pino } from 'pino';
import { UsageError } from '../../../src/core/model/errors.js';
import { followWaiverFile, readWaiverFile } from '../../../src/decide/waivers/waiver-file.js';
import { eventually } from '../../support/eventually.js';
import { tempFile, tempFolder } from '../../support/temp.js';
import { waiverText } from './waiver-text.js';

async function follow(t, path) {
  const stop = new AbortController();
  t.teardown(() => stop.abort());
  const seen = { log: '', changes: 0 };
  const log = pino({}, { write: (line) => (seen.log += line) });
  const file = await followWaiverFile(path, { signal: stop.signal, log, onChange: () => seen.changes++ });
  return { file, seen, ids: () => file.waivers.map(({ id }) => id).join() };
}

test('a file saved by Windows reads like a clean one', async (t) => {
  const saved = Buffer.from(`\ufeff${waiverText().replaceAll('\n', '\r\n')}`, 'utf16le');
  t.like(await readWaiverFile(tempFile('w.yaml', saved)), { text: waiverText(), waivers: [{ id: 'a' }] });
});

test('a file that is bad, missing, a folder or huge is refused at the start', async (t) => {
  for (const [path, message] of [
    [tempFile('w.yaml', waiverText({ owner: 'TODO' })), /line 6/],
    [join(tempFolder(), 'w.yaml'), /does not exist/],
    [tempFolder(), /is a folder/],
    [tempFile('w.yaml', '#'.repeat(3_000_000)), /larger than 1 MiB/],
  ]) {
    await t.throwsAsync(follow(t, path), { instanceOf: UsageError, message });
  }
});

test('an edit is noticed', async (t) => {
  const path = tempFile('w.yaml', waiverText());
  const { file, seen, ids } = await follow(t, path);
  writeFileSync(path, waiverText({ id: 'b' }));
  await eventually(() => seen.changes === 1);
  t.deepEqual([ids(), file.text], ['b', waiverText({ id: 'b' })]);
});

test("a ConfigMap's symlink swap is noticed, each time", async (t) => {
  const folder = tempFolder();
  const publish = (id) => {
    mkdirSync(join(folder, id));
    writeFileSync(join(folder, id, 'w.yaml'), waiverText({ id }));
    symlinkSync(id, join(folder, '..data_tmp'));
    renameSync(join(folder, '..data_tmp'), join(folder, '..data'));
  };
  publish('a');
  symlinkSync('..data/w.yaml', join(folder, 'w.yaml'));
  const { seen, ids } = await follow(t, join(folder, 'w.yaml'));
  for (const id of ['b', 'c']) {
    publish(id);
    await eventually(() => ids() === id);
  }
  t.is(seen.changes, 2);
});

for (const [what, spoil, logged] of [
  ['a bad edit', (path) => writeFileSync(path, waiverText({ expires: 'soon' })), /line 7/],
  ['a half-written file', (path) => writeFileSync(path, waiverText().split('owner')[0]), /is missing/],
  ['an emptied file', (path) => writeFileSync(path, ''), /is empty/],
  ['a vanished file', rmSync, /does not exist/],
]) {
  test(`${what} keeps the last good set until it is mended`, async (t) => {
    const path = tempFile('w.yaml', waiverText());
    const { file, seen, ids } = await follow(t, path);
    spoil(path);
    await eventually(() => !file.lastReloadOk);
    t.deepEqual([ids(), file.text, seen.changes], ['a', waiverText(), 1]);
    t.regex(seen.log, logged);

    writeFileSync(path, 'waivers: []');
    await file.reload();
    t.deepEqual([ids(), file.lastReloadOk, seen.changes], ['', true, 2]);
  });
}

test('a reload that finds the same text changes nothing', async (t) => {
  const { file, seen } = await follow(t, tempFile('w.yaml', waiverText()));
  const { waivers } = file;
  await file.reload();
  t.is(file.waivers, waivers);
  t.is(seen.changes, 0);
});
