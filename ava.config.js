// Compiles everything once. A TypeScript loader would cost each test file up to two seconds of CPU.
import { readFileSync } from 'node:fs';
import { rm, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { build } from 'esbuild';
import { bundleProduct } from './test/support/bundle-product.js';
import { v8Flags } from './test/support/v8-flags.js';

// A deleted module must not live on here.
await rm('.compiled', { recursive: true, force: true });
const forNode = { platform: 'node', format: 'esm', target: 'node20.19' };
const compile = (entryPoints, more) =>
  build({
    ...forNode,
    entryPoints,
    outbase: '.',
    outdir: '.compiled',
    // A module looks for files beside its source.
    banner: { js: `import.meta.url = import.meta.url.replace('/.compiled/', '/');` },
    ...more,
  });
await Promise.all([
  // Node reads a source map with each module, so only the tests have them.
  compile(['test/**/*.ts'], { sourcemap: true, sourcesContent: false }),
  compile(['src/**/*.ts', 'src/**/*.tsx', 'tools/**/*.ts']),
  // Nearly every test file loads these, and each is about a hundred modules.
  ...['zod', 'execa'].map(async (name) => {
    const folder = `.compiled/node_modules/${name}`;
    await build({
      ...forNode,
      stdin: { contents: `export * from '${name}';`, resolveDir: '.' },
      bundle: true,
      outfile: `${folder}/index.js`,
      banner: { js: `const require = process.getBuiltinModule('module').createRequire(import.meta.url);` },
    });
    await writeFile(`${folder}/package.json`, '{ "type": "module", "exports": "./index.js" }');
  }),
]);
// The build's part of client-node is what ships, and loads a second sooner than the library.
await writeFile(
  '.compiled/src/core/kube/client-node.js',
  `export * from '../../../../dist/core/kube/client-node.js';`,
);

const longestFiles = ['install/package', 'chart/install', 'faults/run', 'daemon/recovery', 'leader/replicas'];

/** The longest files go first, then the others that start programs, and the quick ones fill the end. */
function rankFile(path) {
  if (longestFiles.some((name) => path.endsWith(`/${name}.test.ts`))) return 0;
  return /testNeeding\(|runCli\(/.test(readFileSync(path, 'utf8')) ? 1 : 2;
}

export default {
  files: ['test/**/*.test.ts'],
  extensions: { ts: 'commonjs' },
  require: ['./test/support/load-compiled.cjs'],
  workerThreads: false,
  nodeArguments: v8Flags,
  environmentVariables: { PRODUCT_BUNDLE: JSON.stringify(await bundleProduct()) },
  // A file that starts programs waits for over half of its time.
  concurrency: Math.min(availableParallelism() * 2 + 1, 12),
  sortTestFiles: (a, b) => rankFile(a) - rankFile(b) || a.localeCompare(b),
  timeout: '4m',
};
