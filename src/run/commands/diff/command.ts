import { jsonFlag, type CommandDefinition } from '../definition.js';

export const diff: CommandDefinition = {
  name: 'diff',
  args: '<old> <new>',
  summary: 'compare two saved outputs of kube-bench, to gate a node image',
  notes: `Examples:
  kube-bench-exporter diff last-image.json new-image.json
  kube-bench-exporter diff last-image.json - --fail-on regressed --waivers waivers.yaml < new-image.json`,
  flags: [
    { syntax: '--fail-on <kind>', help: 'regressed: exit 3 where a control that passed now fails' },
    jsonFlag,
  ],
  groups: ['Reading results', 'General'],
  load: () => import('./run.js'),
};
