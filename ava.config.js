// Compiles everything once. A TypeScript loader would cost each test file up to two seconds of CPU.
import { rm } from 'node:fs/promises';
import { build } from 'esbuild';

// A deleted module must not live on here.
await rm('.compiled', { recursive: true, force: true });
await build({
  entryPoints: ['src/**/*.ts', 'src/**/*.tsx', 'tools/**/*.ts', 'test/**/*.ts'],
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
