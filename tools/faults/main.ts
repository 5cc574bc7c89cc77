// The long fault run: node --import tsx tools/faults/main.ts [--seed 1] [--nodes 30] [--rounds 10]
import { parseArgs } from 'node:util';
import { startSandbox } from '../sandbox/sandbox.js';
import { runFaults } from './run.js';

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: '1' },
    nodes: { type: 'string', default: '30' },
    rounds: { type: 'string', default: '10' },
  },
});
const [nodes, rounds] = [Number(values.nodes), Number(values.rounds)];
if (!(Number.isInteger(nodes) && nodes >= 3 && Number.isInteger(rounds) && rounds >= 1)) {
  console.error('--nodes takes a whole number from 3, and --rounds one from 1.');
  process.exit(2);
}

const stepMs = 6000;
console.error(`Seed ${values.seed}: ${nodes} simulated nodes, ${rounds} rounds of about a minute.`);
const sandbox = await startSandbox({ controllerQps: 200 });
try {
  const { logs, ...report } = await runFaults(sandbox, {
    seed: values.seed,
    nodes,
    rounds,
    stepMs,
    ttl: '20s',
  });
  if (report.violations.length > 0) {
    console.error(logs.join('\n'));
    process.exitCode = 1;
  }
  console.log(JSON.stringify(report, undefined, 2));
} finally {
  await sandbox.stop();
}
