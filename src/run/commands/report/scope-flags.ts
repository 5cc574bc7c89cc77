import { listFlag, type FlagDefinition } from '../definition.js';

export const groupFlag = listFlag('--group <name>', 'only the nodes of these pools; a name or a glob');

export const scopeFlags: FlagDefinition[] = [
  listFlag('--node <name>', 'only these nodes; a name or a glob'),
  groupFlag,
  listFlag('--control <id>', "only these controls, such as 4.2.1 or '4.2.*'"),
  listFlag('--target <name>', 'only these targets, such as node or master'),
  listFlag('--benchmark <name>', 'only these benchmarks, such as cis-1.12'),
  { syntax: '--check <kind>', help: 'only automated checks, or only manual ones' },
];
