import { isObject } from '../../collect/manifests/parse-manifests.js';
import { readManifests } from '../../collect/manifests/read-manifests.js';
import { UsageError } from '../../core/model/errors.js';
import { formatFirstFew, toOneLine } from '../../core/model/text.js';
import { checkManifests, type ManifestFinding } from '../../decide/check/check.js';
import { isConfig } from '../../decide/check/judge-configs.js';
import type { ManifestDocument } from '../../decide/check/manifest.js';
import type { CheckResult } from '../../show/check/document.js';
import { checkFormats } from '../../show/check/formats.js';
import { chooseFormat } from '../../show/document/formats.js';
import { buildPolicy, readOwnDecisions } from '../session/policy.js';
import type { CommandContext } from './definitions.js';
import { exitCodes, printWarning, trips, type ExitCode } from './outcome.js';
import { writeFormat } from './output.js';

export async function runWithoutLog(context: Omit<CommandContext<'check'>, 'log'>): Promise<ExitCode> {
  const { options, flags, args } = context;
  const { output, failOn, benchmark, objectNamespace: namespace } = flags;
  if (flags.json && (flags.format ?? 'json') !== 'json')
    throw new UsageError('Give either --json or --format.');
  const format = chooseFormat<CheckResult>(checkFormats, flags.json ? 'json' : flags.format, output);

  const policy = await buildPolicy(options, options.clusterName ?? '', await readOwnDecisions(options));

  const manifests = await readManifests(args, output);
  const [objects, configs] = [manifests.filter(isObject), manifests.filter(isConfig)];
  const others = manifests.filter((one) => one.group !== 'none' && !isObject(one) && !isConfig(one));
  const judged = [...objects, ...configs];
  const isAlone = judged.length === 0;
  if (isAlone && others.length === 0) {
    const paths = formatFirstFew(args.map((path) => (path === '-' ? 'standard input' : toOneLine(path))));
    throw new UsageError(
      `There is no Kubernetes object in ${paths}. Check the path, or the command that prints the manifests.`,
    );
  }
  const kustomizations = others.filter(({ kind }) => kind === 'Kustomization');
  const isUnjudged = (one: ManifestDocument): boolean => isAlone || changesPods(one);
  for (const one of kustomizations) {
    const text = `${one.file}, line ${one.findLine([])}: a Kustomization is not followed. Give check the output of kustomize build.`;
    if (isUnjudged(one)) console.error(toOneLine(`error: ${text}`));
    else printWarning(text);
  }

  const at = Date.now();
  const findings = checkManifests({ objects, configs, benchmark, namespace }, policy, at);
  const isTripping = (finding: ManifestFinding): boolean =>
    finding.status !== 'ERROR' && trips(failOn, finding);
  const files = [...new Set(judged.map(({ file }) => file))];
  const result = { findings, files, judged: judged.length, benchmark, at, trips: isTripping };
  await writeFormat(format, result, output);
  if (findings.some(isTripping)) return exitCodes.findings;
  const unknown = findings.filter(({ status }) => status === 'ERROR');
  for (const { file, line, detail } of unknown)
    console.error(toOneLine(`error: ${file}, line ${line}: ${detail}`));
  if (isAlone && kustomizations.length > 0) console.error('error: Nothing in the input could be judged.');
  return unknown.length > 0 || kustomizations.some(isUnjudged) ? exitCodes.failed : exitCodes.done;
}

/** Whether a Kustomization patches its objects, or takes some from outside its folder. */
function changesPods({ value }: ManifestDocument): boolean {
  return (
    Object.keys(value).some((key) =>
      /^(?:patches|helmChart|components|transformers|generators|replacements)/.test(key),
    ) || [value.resources, value.bases].flat().some((path) => /^\.\.|:|^github\.com\//.test(String(path)))
  );
}
