// The tests start the product some 400 times, and loading its modules one by one is half of a short command's work.
import { execFileSync } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { v8Flags } from './v8-flags.js';

/** Bundles dist/ and its libraries, with V8's bytecode for it. Gives the arguments with which Node runs it. */
export async function bundleProduct() {
  const { outputFiles } = await build({
    entryPoints: ['test/support/product-entry.js'],
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    // Large, and few commands load them.
    external: ['@aws-sdk/*', '@smithy/*', '@peculiar/x509', 'reflect-metadata', 'xmlbuilder2'],
    minifyWhitespace: true,
    lineLimit: 200,
    plugins: [{ name: 'keep-module-urls', setup: keepModuleUrls }],
    write: false,
  });
  await writeFile('.compiled/product.js', `(function (require) {${outputFiles[0].text}\n})`);

  // V8 takes only bytecode that was compiled under the same flags, so this process's own must not count.
  const entry = [...v8Flags, resolve('test/support/launcher.cjs')];
  execFileSync(process.execPath, [...entry, '--compile'], { env: {} });
  return entry;
}

/** A module looks for files beside itself, not beside the bundle. */
function keepModuleUrls(bundler) {
  bundler.onLoad({ filter: /\/dist\/.*\.js$/ }, async ({ path }) => {
    const source = await readFile(path, 'utf8');
    const contents = source
      .replaceAll('createRequire(import.meta.url)("yaml")', 'require("yaml")')
      .replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path).href));
    return { contents };
  });
}
