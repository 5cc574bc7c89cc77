import { gunzipSync, inflateRawSync } from 'node:zlib';
import test from 'ava';
import fc from 'fast-check';
import { compress, flatten, gzipChunks, join } from '../../../src/show/metrics/gzip-segments.js';

const text = fc
  .tuple(fc.string({ unit: 'grapheme' }), fc.integer({ min: 0, max: 5000 }))
  .map(([unit, times]) => unit.repeat(times));

test('segments, however grouped, join into one gzip member that holds their texts', (t) => {
  const property = fc.property(fc.array(fc.array(text, { maxLength: 4 }), { maxLength: 4 }), (groups) => {
    const whole = join(groups.map((texts) => flatten(join(texts.map(compress)))));
    const gzip = Buffer.concat(gzipChunks(whole));
    const expected = groups.flat().join('');
    // gunzip checks the CRC and the length; a raw inflate stops at the end of the first member.
    t.true(gunzipSync(gzip).toString() === expected);
    t.true(inflateRawSync(gzip.subarray(10)).toString() === expected);
    t.is(whole.length, Buffer.byteLength(expected));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
