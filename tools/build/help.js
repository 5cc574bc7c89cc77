// Renders --help ahead of time, so that printing it loads neither the argument parser nor the schema.
import { writeFile } from 'node:fs/promises';
import { buildProgram } from '../../dist/run/commands/program.js';

await writeFile('dist/help.json', JSON.stringify(renderPages(buildProgram(), [])));

function renderPages(command, path) {
  let page = '';
  command.configureOutput({ writeOut: (text) => (page += text), getOutHasColors: () => false }).outputHelp();
  const inner = command.commands.flatMap((one) => renderPages(one, [...path, one.name()]));
  return [[path.join(' '), page], ...inner];
}
