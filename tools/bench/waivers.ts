import { mkdir, writeFile } from 'node:fs/promises';
import { sampleOutput } from '../samples/output.js';
import { createScratch } from '../sandbox/scratch.js';
import { mebibyte, memory, time, whole, type Row } from './table.js';
import { withDaemon } from './usage.js';

const nodes = 500;
const waivers = 2000;

/** The worst that a valid waiver file can be: every entry has globs, and is about every control. */
export async function manyWaivers(): Promise<Row[]> {
  const { path: folder, remove } = createScratch('bench');
  const file = `${folder}/waivers.yaml`;
  await mkdir(`${folder}/results`);
  for (let index = 0; index < nodes; index++)
    await writeFile(`${folder}/results/pool-${index}-node.json`, sampleOutput());
  await writeFile(file, 'waivers: []\n');
  const entries = Array.from(
    { length: waivers },
    (_, index) => `  - id: w${index}
    controls: ['4.*', '[1-3].*.${index}']
    benchmark: cis-*
    nodes: ['*-${index}-*']
    reason: Set by the image
    owner: platform
    expires: 2099-01-01
`,
  );

  const { delayMax, peakRss } = await withDaemon(
    ['--input', `${folder}/results`, '--waivers', file],
    async (daemon) => {
      await daemon.usage();
      await writeFile(file, `waivers:\n${entries.join('')}`);
      const waived = { control: '4.1.1', status: 'WAIVED' };
      await daemon.until((scrape) => scrape.value('kube_bench_control_nodes', waived) === nodes, {
        intervalMs: 1000,
      });
      return daemon.usage();
    },
    { eventLoop: true },
  ).finally(remove);
  const what = `${whole(waivers)} waivers with globs are loaded, on ${nodes} nodes`;
  return [
    { what: `Longest pause as ${what}`, figure: time(delayMax), target: ['250 ms', delayMax <= 250] },
    { what: 'Peak memory', figure: memory(peakRss), target: ['250 MiB', peakRss <= 250 * mebibyte] },
  ];
}
