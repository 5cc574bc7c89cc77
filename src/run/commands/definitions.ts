import { z } from 'zod';
import type { Context } from '../../core/config/context.js';
import { optionGroups, type OptionGroup } from '../../core/config/options.js';
import * as value from '../../core/config/values.js';
import { changeKinds } from '../../core/model/history.js';
import { severities } from '../../core/model/offender.js';
import { shownStatuses } from '../../core/model/status.js';
import { benchmarkNames } from '../../decide/check/benchmarks.js';
import { auditFormats } from '../../show/audit/formats.js';
import { checkFormats } from '../../show/check/formats.js';
import { fixFormats } from '../../show/fix/distributions.js';
import { fleetFormats } from '../../show/fleet/formats.js';
import { commandFormats } from '../../show/report/formats.js';
import { platformNames, scannerImage } from '../install/platforms.js';
import { profileNames } from '../install/profiles.js';
import {
  defineChoices,
  defineDraftFlags,
  defineFlag,
  defineList,
  defineNegatable,
  defineOutput,
  defineSwitch,
  type Flag,
} from './flags.js';

/** A command as `--help` knows it. */
export interface CommandDefinition {
  /** In commander's syntax: `<control...>`. */
  readonly args?: string;
  readonly summary: string;
  /** Text below the options in `--help`: examples, mostly. */
  readonly notes?: string;
  readonly flags?: Record<string, Flag>;
  /** The groups of options that the command's help lists. It accepts all. */
  readonly groups: readonly OptionGroup[];
}

export type CommandName = keyof typeof definitions;

export interface CommandContext<Name extends CommandName> extends Context {
  readonly flags: FlagValues<(typeof definitions)[Name]>;
  readonly args: readonly string[];
}

type FlagValues<Definition> = Definition extends { flags: infer Flags }
  ? { [Name in keyof Flags]: Flags[Name] extends Flag<infer Value> ? Value : never }
  : object;

const allowPattern = (pattern: RegExp, expected: string): z.ZodType<string> =>
  value.text.pipe(z.string().regex(pattern, `expected ${expected}`));

// AWS's console writes an account as 1234-5678-9012.
const awsAccount = allowPattern(/^-*(\d-*){12}$/, 'the 12 digits of an AWS account').transform((text) =>
  text.replaceAll('-', ''),
);
const awsRegion = allowPattern(/^[a-z]+(-[a-z]+){1,2}-\d+$/, 'an AWS region, such as eu-west-1');
const labelName = allowPattern(/^[a-z_]\w*$/i, "a label's name");
const httpsUrl = value.text.pipe(z.url({ protocol: /^https$/, error: 'expected an https:// address' }));
// Kubernetes issues no shorter token.
const tokenLifetime = value.duration.pipe(z.number().min(600_000, 'expected at least 10m'));
const moment = 'an ISO date or time, or a duration ago';

// The flags that several commands share.
const json = defineSwitch('print JSON');
const at = defineFlag('time', value.moment, `answer for this past time, from --archive: ${moment}`);
const since = defineFlag('when', value.momentBy, `start of the period: ${moment}`, '7d');
const mapping = defineFlag(
  'file',
  value.text,
  'YAML file of your own requirements, under which the controls are grouped',
);
const failOn = defineFlag(
  'status',
  value.choice('FAIL', 'WARN'),
  'exit 3 on a FAIL or an ERROR (FAIL), or on a WARN as well (WARN)',
);
const objectNamespace = defineList(
  'name',
  'only the offenders of these namespaces and their service accounts; a name or a glob',
);
const scope = {
  node: defineList('name', 'only these nodes; a name or a glob'),
  group: defineList('name', 'only these node groups; a name or a glob'),
  control: defineList('id', "only these controls, such as 4.2.1 or '4.2.*'"),
  rule: defineList('name', "only the controls of these rules, such as privileged or 'kubelet-*'"),
  target: defineList('name', 'only these targets, such as node or master'),
  benchmark: defineList('name', 'only these benchmarks, such as cis-1.12'),
  check: {
    ...defineChoices('kind', ['automated', 'manual'], 'only checks of this kind: automated or manual'),
    repeatable: undefined,
  },
};
const { node, group, control, rule } = scope;

const reading: OptionGroup[] = ['Cluster', 'Collecting', 'Storing', 'Reading results', 'General'];
const scanning: OptionGroup[] = [...reading, 'Scheduling'];

/** Every command, in the order of `--help`. */
export const definitions = {
  serve: {
    summary: 'keep every node scanned, and serve the results at /metrics',
    notes: `Examples:
  kube-bench-exporter serve --namespace kube-bench --ttl 1h
  kube-bench-exporter serve --input results/`,
    groups: optionGroups,
  },
  scan: {
    summary: 'scan the nodes now, and print a summary',
    notes: `Examples:
  kube-bench-exporter scan --namespace kube-bench --node worker-1
  kube-bench-exporter scan --input worker-1.json --fail-on FAIL`,
    flags: {
      node: defineList('name', 'only these nodes, or _cluster; a name or a glob'),
      group,
      ifStale: defineSwitch('only nodes whose result is older than --ttl'),
      failOn,
      json,
    },
    groups: scanning,
  },
  status: {
    args: '<control...>',
    summary: 'give one verdict for each control, after scanning the nodes that are due',
    notes: `Examples:
  kube-bench-exporter status --namespace kube-bench 4.2.1 4.2.2
  kube-bench-exporter status --cached --json --fail-on FAIL 4.2.1`,
    flags: { cached: defineSwitch('answer from stored results, and scan nothing'), group, failOn, json },
    groups: scanning,
  },
  offenders: {
    args: '[control...]',
    summary: 'list the objects that fail policy controls, and what to change in each; scans nothing',
    notes: `Examples:
  kube-bench-exporter offenders --namespace kube-bench
  kube-bench-exporter offenders '5.2.*' --object-namespace 'shop-*' --severity high --fail-on WARN
  kube-bench-exporter offenders --rule privileged

With --fail-on, the command exits 1 if it finds no offender but the check of the objects is stale.`,
    flags: {
      rule,
      objectNamespace,
      severity: defineChoices('level', severities, 'only these severities: high, medium, low'),
      all: defineSwitch('also list the waived and expected offenders'),
      at,
      failOn: defineFlag(
        'level',
        value.choice('FAIL', 'WARN', ...severities),
        'exit 3 on an open offender of this status (FAIL, WARN) or severity (high, medium, low), or a worse one',
      ),
      json,
    },
    groups: reading,
  },
  report: {
    summary: 'write the stored results, with evidence and remedies; scans nothing',
    notes: `Examples:
  kube-bench-exporter report --namespace kube-bench --output audit.html
  kube-bench-exporter report --input results/ --status FAIL,ERROR --control '4.2.*'
  kube-bench-exporter report --format junit --output kube-bench.xml --fail-on FAIL
  kube-bench-exporter report --archive s3://audit/prod --at 2027-01-31 --output january.html

With --fail-on, the command exits 1 if nothing fails but a node is stale or unscanned.`,
    flags: {
      ...defineOutput(commandFormats, 'report'),
      at,
      ...scope,
      objectNamespace,
      status: defineChoices(
        'status',
        shownStatuses,
        'list only these statuses: FAIL, ERROR, WARN, WAIVED, INFO, PASS, STALE',
      ),
      mapping,
      perGroup: defineSwitch('in SARIF and ASFF, one result for each node group instead of each node'),
      awsAccount: defineFlag(
        'id',
        awsAccount,
        'for ASFF: the AWS account whose Security Hub takes the findings',
      ),
      awsRegion: defineFlag('name', awsRegion, 'for ASFF: the region of that Security Hub'),
      failOn,
    },
    groups: reading,
  },
  fix: {
    args: '[control...]',
    summary: "print the change that fixes a node group's settings, in the file that builds its nodes",
    notes: `The command applies nothing. A change that can take a cluster down, or needs a file or a key, is printed
as a comment.

Examples:
  kube-bench-exporter fix --namespace kube-bench --group pci
  kube-bench-exporter fix 4.2.1 4.2.2 --input worker-1.json --format kubelet
  kube-bench-exporter fix --namespace kube-bench --output fixes/`,
    flags: {
      group,
      node,
      rule,
      format: defineFlag(
        'name',
        value.choice(...fixFormats),
        `${fixFormats.join(', ')} (default: detected from the nodes)`,
      ),
      output: {
        ...defineFlag('folder', value.text, 'write a file for each node group into this folder'),
        short: 'o',
      },
    },
    groups: reading,
  },
  check: {
    args: '<path...>',
    summary: 'judge manifests and node configurations before they are deployed; needs no cluster',
    notes: `A path is a file, a folder, or - for standard input. The command exits 1 if a binding's role is not in the
input, or if the input holds only what cannot be judged, such as a Kustomization.

Examples:
  helm template . | kube-bench-exporter check - --waivers waivers.yaml --object-namespace shop
  kube-bench-exporter check manifests/ kubeadm.yaml --fail-on medium --output check.sarif`,
    flags: {
      failOn: defineFlag(
        'severity',
        value.choice(...severities),
        'exit 3 on an unwaived finding of at least this severity: high, medium or low',
        'high',
      ),
      benchmark: defineFlag(
        'name',
        value.choice(...benchmarkNames),
        'benchmark whose controls are checked',
        'cis-1.12',
      ),
      objectNamespace: defineFlag('name', value.text, 'namespace for objects that name none', 'default'),
      ...defineOutput(checkFormats, 'result'),
      json: defineSwitch('print a line of JSON for each finding'),
    },
    groups: ['Reading results', 'General'],
  },
  changes: {
    summary: 'list which control changed, on which node, when, and from what to what',
    notes: `Examples:
  kube-bench-exporter changes --namespace kube-bench --since 24h --kind regressed
  kube-bench-exporter changes --since 2027-01-01 --control 4.2.1 --json
  kube-bench-exporter changes --since 90d --group pci --episodes`,
    flags: {
      since,
      kind: defineChoices(
        'kind',
        [...changeKinds, 'fixed'],
        'only these kinds: regressed, fixed, changed, benchmark, offender',
      ),
      episodes: defineSwitch('list how long each control failed in each node group, and for each offender'),
      ...scope,
      objectNamespace,
      json,
    },
    groups: reading,
  },
  diff: {
    args: '<old> <new>',
    summary: 'compare two saved outputs of kube-bench, to gate a node image',
    notes: `Examples:
  kube-bench-exporter diff last-image.json new-image.json
  kube-bench-exporter diff last-image.json - --fail-on regressed --waivers waivers.yaml < new-image.json`,
    flags: {
      failOn: defineFlag(
        'kind',
        value.choice('regressed'),
        'regressed: exit 3 if a control passes in the old output and fails in the new',
      ),
      json,
    },
    groups: ['Reading results', 'General'],
  },
  'waivers draft': {
    summary: "write waivers that cover exactly today's failures",
    notes: `Examples:
  kube-bench-exporter waivers draft -n kube-bench --owner platform --reason 'Found on day one' --output values.yaml
  kube-bench-exporter waivers draft --input results/ --status FAIL,WARN --expires 2027-06-30`,
    flags: {
      status: defineChoices(
        'status',
        ['FAIL', 'ERROR', 'WARN'],
        'FAIL, ERROR, or WARN for measured WARNs (default: FAILs and high offenders)',
      ),
      ...defineDraftFlags('waivers', 'owner'),
    },
    groups: reading,
  },
  'waivers check': {
    args: '<file>',
    summary: 'check a waiver file; needs no cluster',
    notes: `With --input <file or folder> of saved results, it also names the waivers that match nothing.
The command exits 2 if the file has a fault. A waiver that has expired or matches nothing is no fault.

Examples:
  kube-bench-exporter waivers check waivers.yaml
  kube-bench-exporter waivers check waivers.yaml --input results/`,
    groups: ['General'],
  },
  'reviews draft': {
    summary: 'write a review for you to fill in, for each manual control that has none',
    notes: `Reviews go in the waiver file, beside its waivers.
Example:
  kube-bench-exporter reviews draft -n kube-bench --owner security --output values.yaml`,
    flags: defineDraftFlags('reviews', 'reviewer'),
    groups: reading,
  },
  audit: {
    summary: 'show from the archive how long each control passed, failed or was unknown in a period',
    notes: `Examples:
  kube-bench-exporter audit --archive s3://audit/prod --from 30d
  kube-bench-exporter audit --archive archive/ --from 2027-01-01 --to 2028-01-01 --output audit.html
  kube-bench-exporter audit --archive archive/ --from 90d --group pci --mapping pci.yaml`,
    flags: {
      from: defineFlag('time', value.moment, `start of the period: ${moment}`),
      to: defineFlag('time', value.moment, 'end of the period; a date means its first moment (default: now)'),
      group,
      control,
      rule,
      mapping,
      ...defineOutput(auditFormats, 'audit'),
    },
    groups: ['Storing', 'General'],
  },
  'archive verify': {
    summary: 'check that no part of the archive is changed, missing or out of order; needs no cluster',
    notes: `Keep the last hash somewhere else, so that you can tell later whether the archive's end was cut off.

Example:
  kube-bench-exporter archive verify --archive s3://audit/prod --public-key archive.pub`,
    flags: {
      publicKey: {
        ...defineList('file', 'require that one of these keys signed each segment'),
        value: z.array(value.text).default([]),
      },
      json,
    },
    groups: ['Storing', 'General'],
  },
  fleet: {
    summary: 'compare all clusters, from the Prometheus that has their metrics; needs no cluster',
    notes: `Examples:
  kube-bench-exporter fleet --prometheus http://localhost:9090
  kube-bench-exporter fleet --prometheus https://thanos.example --token-file token --since 30d -o fleet.html

The command exits 1 if a cluster is silent or has a node without a fresh result, or if an answer is partial.`,
    flags: {
      prometheus: {
        argument: 'url',
        help: 'address of Prometheus, Thanos, Mimir or VictoriaMetrics',
        value: z.string(),
      },
      clusterLabel: defineFlag('name', labelName, 'label that names a cluster', 'cluster'),
      since,
      exclude: defineList('name', 'leave out these clusters, such as retired ones; a name or a glob'),
      tokenFile: defineFlag('file', value.text, 'file that holds a bearer token'),
      header: {
        ...defineList('header', "header to send, as 'Name: value', or @FILE with one header on each line"),
        value: z.array(z.string()).default([]),
      },
      timeout: defineFlag('duration', value.duration, 'time allowed for each query', '30s'),
      ...defineOutput(fleetFormats, 'report'),
      failOn,
    },
    groups: [],
  },
  doctor: {
    summary: 'check the installation, and say how to fix each fault',
    notes: `The command changes nothing in the cluster, and checks the permissions of whoever runs it.
It exits 1 if it finds a fault, and 0 if it has only warnings.

Examples:
  kube-bench-exporter doctor -n kube-bench
  kubectl -n kube-bench exec deploy/kube-bench-exporter -- kube-bench-exporter doctor`,
    flags: { json },
    groups: scanning,
  },
  bootstrap: {
    summary: 'create or repair the scan templates and their RBAC, without Helm',
    notes: `Each run undoes changes made to its objects by hand. To keep your own, apply the YAML of --dry-run yourself.
Whoever scans needs the rights to list the cluster's objects, unless you give --object-checks off.

Examples:
  kube-bench-exporter bootstrap -n kube-bench && kube-bench-exporter scan -n kube-bench
  kube-bench-exporter bootstrap -n kube-bench --platform eks --dry-run > kube-bench.yaml`,
    flags: {
      platform: defineFlag(
        'name',
        value.choice(...platformNames),
        `${platformNames.join(', ')} (default: as last time, else detected from the nodes)`,
      ),
      image: defineFlag(
        'image',
        allowPattern(/^\S+$/, 'the name of an image'),
        'scanner image',
        scannerImage,
      ),
      benchmark: defineFlag(
        'name',
        allowPattern(/^\w[\w.-]*$/, 'a name such as cis-1.12'),
        "benchmark to run, such as cis-1.12 (default: kube-bench's own choice)",
      ),
      kubeletConfig: defineNegatable(
        'let scan pods ask their kubelet for its settings',
        'do not let scan pods ask their kubelet for its settings',
      ),
      hostFacts: defineNegatable(
        "let scan pods print their host's flags, settings and file modes",
        "do not let scan pods print their host's flags, settings and file modes",
      ),
      hostAccess: defineNegatable(
        'scan with hostPID, host mounts and root',
        'scan without hostPID, host mounts or root, which measures fewer controls',
      ),
      dryRun: defineSwitch('print the objects as YAML and change nothing'),
      remove: defineSwitch('remove what bootstrap and kubeconfig made, stored results included'),
    },
    groups: ['Cluster', 'General'],
  },
  probe: {
    summary: "print the script that collects a host's facts, to run beside your own kube-bench",
    notes: `The script runs as root on the node, and needs jq and kubectl there. It prints no key, token or password.

Example:
  kube-bench-exporter probe > probe.sh
  { sh probe.sh; kube-bench --json; } > worker-1.json`,
    groups: ['General'],
  },
  kubeconfig: {
    summary: 'print a kubeconfig with a short-lived token, for an auditor or an operator',
    notes: `Whoever may scan may create pods with host access, and so is root on every node.

Example:
  kube-bench-exporter kubeconfig -n kube-bench --profile readonly --duration 8h > auditor.kubeconfig`,
    flags: {
      profile: defineFlag(
        'name',
        value.choice(...profileNames),
        'readonly (reads results) or ops (also scans)',
      ),
      duration: defineFlag('duration', tokenLifetime, 'lifetime of the token, at least 10m', '1h'),
      server: defineFlag(
        'url',
        httpsUrl,
        "the API server's address to put in the kubeconfig (default: the one in use)",
      ),
      remove: defineSwitch("remove the profile's account and roles, which ends all its tokens"),
    },
    groups: ['Cluster', 'General'],
  },
} satisfies Record<string, CommandDefinition>;
