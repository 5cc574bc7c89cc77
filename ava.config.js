// Compiles everything once. A TypeScript loader would cost each test file up to two seconds of CPU.
import { readdir } from 'node:fs/promises';
import { build } from 'esbuild';

const files = await Promise.all(
  ['src', 'tools', 'test'].map(async (folder) =>
    (await readdir(folder, { recursive: true })).map((file) => `${folder}/${file}`),
  ),
);

await build({
  entryPoints: files.flat().filter((file) => /\.tsx?$/.test(file)),
  outbase: '.',
  outdir: '.compiled',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  sourcemap: true,
  sourcesContent: false,
  // A module looks for files beside its source.
  banner: { js: `import.meta.url = import.meta.url.replace('/.compiled/', '/');` },
});

export default {
  files: ['test/**/*.test.ts'],
  typescript: { rewritePaths: { 'test/': '.compiled/test/' }, compile: false },
  workerThreads: false,
  concurrency: 3,
  timeout: '4m',
};
