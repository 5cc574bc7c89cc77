import type { FlagDefinition } from '../definition.js';

export const scopeFlags: FlagDefinition[] = [
  { syntax: '--node <name>', help: 'only these nodes; * stands for any text; repeatable', repeatable: true },
  {
    syntax: '--control <id>',
    help: "only these controls, such as 4.2.1 or '4.2.*'; repeatable",
    repeatable: true,
  },
  {
    syntax: '--target <name>',
    help: 'only these targets, such as node or master; repeatable',
    repeatable: true,
  },
  {
    syntax: '--benchmark <name>',
    help: 'only these benchmarks, such as cis-1.12; repeatable',
    repeatable: true,
  },
  { syntax: '--check <kind>', help: 'only automated checks, or only manual ones' },
];
