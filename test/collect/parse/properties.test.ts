import test from 'ava';
import fc from 'fast-check';
import { array, arrayByLine, envelope, parse, perLine, verdict, worker } from './outputs.js';

const options = { seed: 20270131, numRuns: 1000 };
const clean = await parse(envelope(worker()));
const documents = {
  envelope: envelope(worker()),
  array: array(worker()),
  'pretty-printed envelope': envelope(worker(), 2),
  'pretty-printed array': array(worker(), 2),
  'envelope without totals': JSON.stringify({ Controls: worker() }, null, 1),
  'array with a section a line': arrayByLine(worker()),
};
const anyDocument = fc.constantFrom(...Object.values(documents));

const scrap = fc.constantFrom(
  ...'{}[]",:\\ \n',
  '{"a":',
  '"id"',
  '[{',
  '{"level":"info"}',
  '[INFO] ',
  'null',
  '1',
);
const noise = fc
  .array(fc.oneof(scrap, scrap, fc.string(), fc.json({ maxDepth: 2 })), { maxLength: 12 })
  .map((parts) => parts.join(''));

test('noise around a document never changes the result', async (t) => {
  const property = fc.asyncProperty(noise, anyDocument, noise, async (before, document, after) => {
    t.deepEqual(
      await parse(`${before}${document}\n${after}`),
      clean,
      JSON.stringify([before, document.slice(0, 9), after]),
    );
  });
  await fc.assert(property, options);
});

test('any chunking gives the same result, in any encoding', async (t) => {
  const texts = fc.constantFrom(...Object.values(documents), perLine(worker()));
  const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1 });
  const property = fc.asyncProperty(
    texts,
    fc.constantFrom('utf8', 'utf16le'),
    sizes,
    async (text, encoding, sizes) => {
      const saved = `\ufeff\x1b[31mwarning\x1b[0m\n${text}`.replaceAll('\n', '\r\n');
      t.deepEqual(await parse(Buffer.from(saved, encoding), { sizes }), clean);
    },
  );
  await fc.assert(property, { ...options, numRuns: 100 });
});

for (const [shape, text] of Object.entries(documents)) {
  test(`no cut of the ${shape} is accepted`, async (t) => {
    for (let at = 1; at < text.length; at++) {
      // The outermost few characters could be anyone's, and are then no sign of a run.
      const expected = (length) => (length < 60 ? /^(truncated|no_results)$/ : /^truncated$/);
      t.regex(await verdict(text.slice(0, at)), expected(at), `tail cut at ${at}`);
      t.regex(await verdict(text.slice(at)), expected(text.length - at), `head cut at ${at}`);
    }
  });
}

test('no cut at both ends is accepted, unless what is left is itself a whole document', async (t) => {
  const isJson = (text) => {
    try {
      return Boolean(JSON.parse(text));
    } catch {
      return false;
    }
  };
  const property = fc.asyncProperty(anyDocument, fc.nat(), fc.nat(), async (text, head, tail) => {
    const left = text.slice(1 + (head % (text.length / 2)), -1 - (tail % (text.length / 2)));
    fc.pre(!isJson(left));
    t.regex(await verdict(left), /^(truncated|no_results)$/, left);
  });
  await fc.assert(property, options);
});
