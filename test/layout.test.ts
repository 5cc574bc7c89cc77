import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import ts from 'typescript';

const stem = (path) => path.replace(/\.[jt]sx?$/, '');

test('no source file imports itself by a circle, not even of types', (t) => {
  const imports = new Map(
    readdirSync('src', { recursive: true })
      .filter((file) => /\.tsx?$/.test(file))
      .map((file) => {
        const { importedFiles } = ts.preProcessFile(readFileSync(join('src', file), 'utf8'));
        const own = importedFiles.filter(({ fileName }) => fileName.startsWith('.'));
        return [stem(file), own.map(({ fileName }) => stem(join(dirname(file), fileName)))];
      }),
  );
  const circles = [];
  const done = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) return circles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (!done.has(file)) for (const next of imports.get(file) ?? []) visit(next, [...path, file]);
    done.add(file);
  };
  for (const file of imports.keys()) visit(file, []);
  t.true(imports.get('cli').length > 0);
  t.deepEqual(circles, []);
});
