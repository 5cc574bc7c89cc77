import type { Context } from '../../core/config/context.js';
import { KubeError } from '../../core/kube/api.js';
import { connect } from '../../core/kube/connect.js';
import { ExpectedError, getErrorMessage } from '../../core/model/errors.js';
import { countBy } from '../../core/model/maps.js';
import { pluralize } from '../../core/model/text.js';
import { buildParagraph, compose, type Block } from '../../show/document/blocks.js';
import { checkArchive, checkConfiguration } from '../doctor/checks/configuration.js';
import { checkHostFacts, checkKubelets, checkScans } from '../doctor/checks/nodes.js';
import { checkStoredObjects } from '../doctor/checks/objects.js';
import { diagnose } from '../doctor/diagnose.js';
import { fail, fileUnder, warn, type Diagnosis } from '../doctor/diagnosis.js';
import { findInstallation } from '../session/installation.js';
import { openSession } from '../session/session.js';
import type { CommandContext } from './definitions.js';
import { exitCodes, type ExitCode } from './outcome.js';
import { printDocument, printJsonLines } from './output.js';

export async function run(context: CommandContext<'doctor'>): Promise<ExitCode> {
  const { options, flags, signal } = context;
  const diagnoses = [
    ...fileUnder('configuration', await checkConfiguration(options)),
    ...(options.strategy === 'file' ? [] : await diagnoseCluster(context)),
    ...fileUnder('archive', await checkArchive(context)),
  ];
  diagnoses.push(...(await diagnoseResults(context, diagnoses)));
  signal.throwIfAborted();
  await (flags.json ? printJsonLines(diagnoses) : printDocument(buildDiagnoses(diagnoses)));
  return diagnoses.some(({ level }) => level === 'fail') ? exitCodes.failed : exitCodes.done;
}

async function diagnoseCluster(context: Context): Promise<Diagnosis[]> {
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
    const hint = 'Name the installation with --kubeconfig, --context, --namespace and --cronjob.';
    return fileUnder('connection', fail(error.message, hint));
  }
}

/** What only the stored results can tell, unless an earlier finding has told it, or puts them out of reach. */
async function diagnoseResults(context: Context, earlier: readonly Diagnosis[]): Promise<Diagnosis[]> {
  const hasFound = (check: string, level: Diagnosis['level']): boolean =>
    earlier.some((one) => one.check === check && one.level === level);
  const isOutOfReach = hasFound('configuration', 'fail') || hasFound('connection', 'fail');
  if (isOutOfReach || context.options.input?.includes('-')) return [];
  try {
    const session = await openSession(context);
    const { objectChecks, namespace = '' } = session.options;
    const view = session.view();
    const expectsObjects = hasFound('objects', 'ok') && objectChecks !== 'off';
    const lacksHostAccessCheck = !earlier.some(({ check }) => check === 'host-access');
    return [
      ...fileUnder('objects', expectsObjects ? checkStoredObjects(view) : []),
      ...fileUnder('scans', checkScans(view.nodes, namespace, lacksHostAccessCheck)),
      ...fileUnder('kubelets', checkKubelets(view.nodes)),
      ...fileUnder('hosts', checkHostFacts(view.nodes)),
    ];
  } catch (error) {
    const hint = 'Let this account read the stored results.';
    return fileUnder('kubelets', warn(`Not checked: ${getErrorMessage(error)}`, hint));
  }
}

function buildDiagnoses(diagnoses: readonly Diagnosis[]): Block[] {
  const rows = diagnoses.flatMap(({ check, level, message, cure }) => [
    [level === 'ok' ? level : level.toUpperCase(), check, message],
    ...(cure ? [['', '', `-> ${cure}`]] : []),
  ]);
  const { fail, warn } = countBy(['ok', 'warn', 'fail'], diagnoses, ({ level }) => level);
  return compose(
    { kind: 'table', head: [], rows },
    buildParagraph(`${pluralize(fail, 'fault')}, ${pluralize(warn, 'warning')}.`),
  );
}
