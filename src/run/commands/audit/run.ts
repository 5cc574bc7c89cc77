import { extname } from 'node:path';
import { parseFlags } from '../../../core/config/parse-flags.js';
import * as value from '../../../core/config/values.js';
import { UsageError } from '../../../core/model/errors.js';
import { oneLine } from '../../../core/model/text.js';
import { auditFormats, renderAudit } from '../../../show/audit/formats.js';
import { terminalOf } from '../../../show/report/terminal.js';
import { auditArchive } from '../../session/audit-archive.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { writeOutput } from '../report/write-output.js';

export async function run(context: CommandContext): Promise<ExitCode> {
  const {
    from,
    to,
    output = '-',
    format,
  } = parseFlags(context.flags, {
    from: value.moment.optional(),
    to: value.moment.optional(),
    format: value.choice(...auditFormats).optional(),
    output: value.text.optional(),
  });
  if (from === undefined)
    throw new UsageError('Say where the period begins, as with --from 2027-01-01 or --from 90d.');
  if (to !== undefined && to <= from) throw new UsageError('--to must be later than --from.');

  const audit = await auditArchive(context, { from, to }, Date.now());
  const chosen =
    format ?? auditFormats.find((name) => extname(output).toLowerCase() === `.${name}`) ?? 'table';
  await writeOutput(
    renderAudit(chosen, audit, output === '-' ? terminalOf(process.stdout) : undefined),
    output,
  );
  if (output !== '-') console.error(oneLine(`Wrote ${output}.`));
  return exitCodes.done;
}
