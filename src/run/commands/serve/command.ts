import { optionGroups } from '../../../core/config/options.js';
import type { CommandDefinition } from '../definition.js';

export const serve: CommandDefinition = {
  name: 'serve',
  summary: 'keep every node scanned, and serve the results at /metrics',
  notes: `Examples:
  kube-bench-exporter serve --namespace kube-bench --ttl 1h
  kube-bench-exporter serve --input results/`,
  groups: optionGroups,
  load: () => import('./run.js'),
};
