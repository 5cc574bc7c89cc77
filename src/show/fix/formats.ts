import { stringify as formatToml } from 'smol-toml';
import { stringify as formatYaml } from 'yaml';
import { groupBy } from '../../core/model/maps.js';
import { productName } from '../../core/model/names.js';
import { cut, toOneLine, toPrintable } from '../../core/model/text.js';
import { configKinds, kubeadmSections } from '../../decide/check/config-kinds.js';
import type { Distribution, FixFormat } from './distributions.js';
import type { ControlFix, Edit } from './plan.js';

interface FixText {
  readonly format: FixFormat;
  readonly distribution: Distribution;
  /** Each with its control's id, and its rule if it has one. */
  readonly fixes: readonly (ControlFix & { readonly id: string; readonly rule?: string | undefined })[];
  /** Says which nodes the file is for. */
  readonly heading: string;
  /** What else its reader must know, a paragraph each. */
  readonly notes: readonly string[];
  /** Gives an entry of a waiver file, for the rules that cannot be fixed. */
  readonly draftWaiver: (rules: string[]) => string;
}

type SettingChange = Pick<Edit, 'setting' | 'value' | 'isFlag'>;

interface FileFormat {
  readonly extension: string;
  readonly place: (distribution: Distribution) => string;
  readonly write: (changes: readonly SettingChange[]) => string;
}

const width = 110;
const unseenWarning =
  'No scan has shown where these settings come from. Remove any of these flags from the kubelet, since they win over a file';
/** Kubernetes reads YAML 1.1, in which a bare `on` is no text. */
const yamlOptions = { version: '1.1', lineWidth: 0 } as const;

export const fileFormats: Record<FixFormat, FileFormat> = {
  kubeadm: {
    extension: '.kubeadm.yaml',
    place: () =>
      'Merge this into your ClusterConfiguration, and into the ConfigMap kube-system/kubeadm-config, in place of arguments of the same name. Then run kubeadm upgrade node phase control-plane on one node at a time.',
    write: (changes) =>
      formatConfig(
        'ClusterConfiguration',
        Object.entries(kubeadmSections).map(([program, section]) => [
          `${section}.extraArgs`,
          changes
            .filter(({ setting }) => setting.program === program)
            .map(({ setting, value }) => ({ name: setting.flag, value })),
        ]),
      ),
  },
  kubelet: {
    extension: '.kubelet.conf',
    place: ({ dropIn }) => dropIn,
    write: (changes) => formatConfig('KubeletConfiguration', listFields(changes, '')),
  },
  nodeadm: {
    extension: '.nodeadm.yaml',
    place: () =>
      "Merge this into the NodeConfig in the user data of the launch template, or in the userData of Karpenter's EC2NodeClass, in place of flags of the same name. Then replace the nodes.",
    write: (changes) =>
      formatConfig('NodeConfig', [
        ...listFields(changes, 'spec.kubelet.config.'),
        [
          'spec.kubelet.flags',
          changes.filter(({ isFlag }) => isFlag).map(({ setting, value }) => `--${setting.flag}=${value}`),
        ],
      ]),
  },
  bottlerocket: {
    extension: '.bottlerocket.toml',
    place: () =>
      "Merge this into the user data of the launch template, or into the userData of Karpenter's EC2NodeClass. Then replace the nodes.",
    write(changes) {
      const entries = changes.map((change) => [change.setting.bottlerocket, toTyped(change)] as const);
      return `${formatToml({ settings: { kubernetes: Object.fromEntries(entries) as object } }).trim()}\n`;
    },
  },
};

/** One valid file. What it does not fix stands below its settings, as comments. */
export function formatFix({ format, distribution, fixes, heading, notes, draftWaiver }: FixText): string {
  const { place, write } = fileFormats[format];
  const changes = mergeEdits(fixes.flatMap(({ edits = [] }) => edits));
  const fixed = fixes.filter(({ edits, steps }) => edits && !steps);
  const byHand = fixes.filter(({ steps }) => steps);
  const unfixable = fixes.filter(({ edits, steps }) => !edits && !steps);
  const unseenFlags = fixes.flatMap(({ unseenFlag }) => unseenFlag ?? []).join(', ');
  const formatName = ({ id, rule = '' }: (typeof fixes)[number]): string => `${id} ${rule}`;

  const above = [
    formatComment(heading),
    formatComment(
      changes.length > 0 ? place(distribution) : 'This file sets nothing. Read the comments below.',
    ),
  ];
  if (fixed.length > 0) above.push(formatList('This fixes:', fixed.map(formatName)));
  const below = byHand.map((fix) => formatList(formatName(fix), fix.steps));
  if (byHand.length > 0) below.unshift(formatComment('These are left to you:'));
  if (unfixable.length > 0) {
    const waiver = draftWaiver([...new Set(unfixable.flatMap(({ rule }) => rule ?? []))]);
    below.push(
      formatList(`${distribution.name} offers no setting for:`, unfixable.map(formatName)) +
        `# To accept that, add this to the file of ${productName}'s waivers:\n` +
        toPrintable(waiver).replace(/[^\n]+/g, '# $&'),
    );
  }
  if (unseenFlags) below.push(formatComment(`${unseenWarning}: ${unseenFlags}.`));
  below.push(...notes.map((note) => formatComment(note)));
  const text = above.join('#\n') + write(changes) + (below.length > 0 ? `\n${below.join('#\n')}` : '');
  // In YAML 1.1 two of these end a comment, and no file may hold the others.
  return text.replace(/[\u2028\u2029\ufffe\uffff]/g, '\ufffd');
}

/** One change for each flag or field, however many controls are about it. */
function mergeEdits(edits: readonly Edit[]): SettingChange[] {
  const bySetting = groupBy(edits, ({ setting, isFlag }) => `${setting.program} ${setting.flag} ${isFlag}`);
  return [...bySetting.values()].map((same) => {
    const items = new Set(same.flatMap(({ items }) => items));
    for (const { verb, value } of same) items[verb === 'remove' ? 'delete' : 'add'](value);
    return { ...same[0], value: [...items].join(',') };
  });
}

function formatList(heading: string, items: readonly string[] = []): string {
  return formatComment(heading) + items.map((item) => formatComment(item, 2)).join('');
}

/** Text from a node cannot leave the comment. */
function formatComment(text: string, indent = 0): string {
  const safe = cut(toOneLine(text), 1000);
  const lines = safe.match(new RegExp(`\\S.{0,${width - indent - 3}}(?= |$)|\\S+`, 'g')) ?? [];
  return lines.map((line) => `# ${' '.repeat(indent)}${line}\n`).join('');
}

function listFields(changes: readonly SettingChange[], prefix: string): [string, unknown][] {
  return changes
    .filter(({ isFlag }) => !isFlag)
    .map((change) => [prefix + change.setting.field, toTyped(change)]);
}

function toTyped({ setting: { type }, value }: SettingChange): unknown {
  if (type === 'list') return value.split(',');
  return type === 'boolean' ? value === 'true' : type === 'number' ? Number(value) : value;
}

/** Each entry is a path, with dots between its keys, and the value there. An empty list is left out. */
function formatConfig(kind: keyof typeof configKinds, entries: readonly [string, unknown][]): string {
  type Tree = Record<string, unknown>;
  const root: Tree = { apiVersion: configKinds[kind], kind };
  for (const [path, value] of entries) {
    if (Array.isArray(value) && value.length === 0) continue;
    const keys = path.split('.');
    const last = keys.pop() as string;
    keys.reduce((parent, key) => (parent[key] ??= {}) as Tree, root)[last] = value;
  }
  return formatYaml(root, yamlOptions);
}
