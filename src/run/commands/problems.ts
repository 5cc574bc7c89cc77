import { oneLine } from '../../core/model/text.js';

const mostProblems = 20;

export function reportProblems(problems: readonly string[]): void {
  for (const problem of problems.slice(0, mostProblems)) console.error(`error: ${oneLine(problem)}`);
  if (problems.length > mostProblems) console.error(`error: and ${problems.length - mostProblems} more`);
}
