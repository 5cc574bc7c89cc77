// Compiles src/ into dist/, file for file, then runs each step in tools/build/.
// Types are checked apart, by `npm run typecheck`.
import { chmod, readdir, rm } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const sources = (await readdir('src', { recursive: true }))
  .filter((file) => /\.tsx?$/.test(file) && !/^show[\\/]page[\\/]/.test(file))
  .map((file) => `src/${file}`);

await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: sources,
  outbase: 'src',
  outdir: 'dist',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
});
await chmod('dist/cli.js', 0o755);

for (const step of (await readdir('tools/build')).sort()) await import(`./build/${step}`);
