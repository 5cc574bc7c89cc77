// Runs ava with the arguments given, and ends with one line of counts.
import { execa } from 'execa';
import { allPrograms, missingPrograms, programsAreRequired } from './sandbox/programs.js';
import { testSummary } from './test-summary.js';

// Fetched here, so that no download counts against a test's timeout.
const missing = await missingPrograms(allPrograms);
if (missing.length > 0 && programsAreRequired()) {
  console.error(`CI runs every test, but:\n${missing.join('\n')}`);
  process.exit(1);
}

const { stdout, failed } = await execa('ava', process.argv.slice(2), {
  preferLocal: true,
  reject: false,
  stdin: 'ignore',
  stdout: ['pipe', 'inherit'],
  stderr: 'inherit',
  // Each control plane lives for seconds, so collecting its garbage is time lost.
  env: { GOGC: '400', ...(process.stdout.isTTY && { FORCE_COLOR: '1' }) },
});

console.log();
for (const problem of missing) console.log(`!!! SOME TESTS WERE SKIPPED: ${problem}`);
console.log(testSummary(stdout, !failed));
process.exitCode = failed ? 1 : 0;
