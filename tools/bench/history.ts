import { readdir, stat } from 'node:fs/promises';
import { waitFor } from '../sandbox/wait.js';
import { untilFresh } from './client.js';
import { nodeSpec, raisedLimits, withCluster } from './cluster.js';
import { memory, times, whole, type Row } from './table.js';
import { median } from './timing.js';
import { withDaemon } from './usage.js';

/** A bad image takes over every pool, and its nodes go on being replaced: each has a regression to leave behind. */
export function comingAndGoing(total = 2000, size = 50): Promise<Row[]> {
  return withCluster(size, async ({ sandbox, args, cacheDir, setPods }) => {
    setPods({});
    const samples = await withDaemon(
      [...args('dir'), '--strategy', 'pod', ...raisedLimits],
      async (daemon) => {
        await untilFresh(daemon, size);
        sandbox.kubelets.behave('*', { sample: { statuses: { '4.2.6': 'FAIL' } } });
        const taken = [];
        for (let first = size; first < size + total; first += size) {
          await sandbox.nodes.delete(...sandbox.nodes.names());
          await waitFor(async () => (await readdir(cacheDir)).length === 1, { what: 'the history alone' });
          taken.push({
            rss: (await daemon.usage()).rss,
            stored: (await stat(`${cacheDir}/history.jsonl`)).size,
          });
          const specs = Array.from({ length: size }, (_, index) => nodeSpec(first + index));
          await sandbox.nodes.add(
            ...specs.map((spec) => ({ ...spec, labels: { 'karpenter.sh/nodepool': 'pool-0' } })),
          );
          await untilFresh(daemon, size);
        }
        return taken;
      },
    );

    // The first quarter is left out: the heap and the compiler are still finding their size.
    const quarter = Math.ceil(samples.length / 4);
    const flat = (what: string, values: number[], unit: (bytes: number) => string): Row => {
      const [early, late] = [median(values.slice(quarter, 2 * quarter)), median(values.slice(-quarter))];
      return {
        what: `${what} in the last quarter of ${whole(total)} bad nodes that come and go`,
        figure: `${unit(late)} (${times(late / early)})`,
        baseline: `in the second quarter: ${unit(early)}`,
        target: ['flat, to within 10 %', late <= 1.1 * early],
      };
    };
    return [
      flat(
        'Memory',
        samples.map(({ rss }) => rss),
        memory,
      ),
      flat(
        'The history',
        samples.map(({ stored }) => stored),
        (bytes) => `${whole(bytes / 1024)} KiB`,
      ),
    ];
  });
}
