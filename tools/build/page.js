// Bundles the page into dist/page, from where src/show/api/page-files.ts serves it.
import { build } from 'esbuild';

await build({
  entryPoints: [
    { in: 'src/show/page/main.tsx', out: 'page' },
    { in: 'src/show/page/styles/page.css', out: 'page' },
    { in: 'src/show/page/index.html', out: 'index' },
    { in: 'src/show/page/icon.svg', out: 'icon' },
  ],
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox120', 'safari17.5'],
});
