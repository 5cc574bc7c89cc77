import { diagnose } from '../../doctor/diagnose.js';
import { fail, type Diagnosis } from '../../doctor/diagnosis.js';
import { KubeError } from '../../../core/kube/api.js';
import { connect } from '../../../core/kube/connect.js';
import { ExpectedError } from '../../../core/model/errors.js';
import { plural } from '../../../core/model/text.js';
import { exitCodes, type CommandContext, type ExitCode } from '../definition.js';
import { findInstallation } from '../../session/installation.js';
import { checkConfiguration } from '../../doctor/checks/configuration.js';
import { columnsOf } from '../../../show/report/terminal.js';

export async function run(context: CommandContext): Promise<ExitCode> {
  const { options, flags, signal } = context;
  const diagnoses = [
    ...(await checkConfiguration(options)).map((finding) => ({ check: 'configuration', ...finding })),
    ...(options.strategy === 'file' ? [] : await diagnoseCluster(context)),
  ];
  signal.throwIfAborted();
  console.log(flags.json ? diagnoses.map((one) => JSON.stringify(one)).join('\n') : describe(diagnoses));
  return diagnoses.some(({ level }) => level === 'fail') ? exitCodes.failed : exitCodes.done;
}

async function diagnoseCluster(context: CommandContext): Promise<Diagnosis[]> {
  try {
    const api = await connect(context.options);
    // Whatever keeps the installation from being found, the checks name it better.
    const { options } = await findInstallation(context, api).catch((error: unknown) => {
      if (error instanceof KubeError) return context;
      throw error;
    });
    const namespace = options.namespace ?? api.defaultNamespace;
    return await diagnose({ api, options, namespace, signal: context.signal, serving: false });
  } catch (error) {
    if (!(error instanceof ExpectedError)) throw error;
    return [
      {
        check: 'connection',
        ...fail(
          error.message,
          'Name the installation with --kubeconfig, --context, --namespace and --cronjob.',
        ),
      },
    ];
  }
}

function describe(diagnoses: readonly Diagnosis[]): string {
  const lines = columnsOf(
    diagnoses.flatMap(({ check, level, message, cure }) => [
      { cells: [level === 'ok' ? level : level.toUpperCase(), check, message] },
      ...(cure ? [{ cells: ['', '', `-> ${cure}`] }] : []),
    ]),
  );
  const count = (level: Diagnosis['level']): number => diagnoses.filter((one) => one.level === level).length;
  return `${lines.join('')}\n${plural(count('fail'), 'fault')}, ${plural(count('warn'), 'warning')}.`;
}
