import { posix } from 'node:path';
import { formatFirstFew } from '../../core/model/text.js';
import type { ContainerFacts, PodFacts } from './pod-spec.js';
import { quoteWord, type Fault, type ObjectRule } from './rule.js';

type PodRule = Omit<ObjectRule, 'audits'>;

/** Each of these is a known way out of a container. */
const graveCapability =
  /^(?:ALL|BPF|DAC_READ_SEARCH|MAC_(?:ADMIN|OVERRIDE)|SYS_(?:ADMIN|BOOT|MODULE|PTRACE|RAWIO))$/;

const rules: readonly PodRule[] = [
  {
    name: 'privileged',
    severity: 'high',
    titles: /privileged containers/i,
    expects: 'No container is privileged',
    fix: "Remove privileged: true from the container's securityContext.",
    checkPod: checkContainers(({ privileged }) => privileged && 'privileged: true'),
  },
  forbidHostNamespace('hostPID', /host process ID/i),
  forbidHostNamespace('hostIPC', /host IPC/i),
  forbidHostNamespace('hostNetwork', /host network/i),
  {
    name: 'escalation',
    severity: 'low',
    titles: /allowPrivilegeEscalation/i,
    expects: 'Every Linux container sets allowPrivilegeEscalation: false',
    fix: "Set allowPrivilegeEscalation: false in the container's securityContext.",
    checkPod: checkLinuxContainers(
      ({ allowPrivilegeEscalation: allowed }) =>
        allowed !== false && `allowPrivilegeEscalation: ${allowed ?? 'unset'}`,
    ),
  },
  {
    name: 'root',
    severity: 'low',
    titles: /\broot containers/i,
    expects: 'Every container sets runAsNonRoot or a user other than root, or has a user namespace',
    fix: "Set runAsNonRoot: true in the pod's securityContext, and run it as a user other than 0.",
    checkPod: checkContainers(({ runAsUser, runAsUserName, runAsNonRoot }, { isWindows, hostUsers }) => {
      // Root in a user namespace is not the host's.
      if (hostUsers === false) return false;
      const [field, user] = isWindows ? ['runAsUserName', runAsUserName] : ['runAsUser', runAsUser];
      if ((user ?? '') === '') return !runAsNonRoot && `runAsNonRoot: ${runAsNonRoot ?? 'unset'}`;
      const isRoot = /^0$|(?:^|\\)(?:(?:Container)?Administrator|(?:Local)?System)$/i.test(String(user));
      return isRoot && { text: `${field}: ${user}`, holds: ['*'] };
    }),
  },
  {
    name: 'caps-added',
    severity: 'medium',
    titles: /added capabilities/i,
    expects: 'No container adds a capability',
    fix: "Remove capabilities.add from the container's securityContext.",
    checkPod: checkContainers(({ add = [] }, pod) => checkAdded(add, pod)),
  },
  {
    name: 'caps-kept',
    severity: 'low',
    titles: /capabilities assigned/i,
    expects: 'Every Linux container drops ALL capabilities, and adds none but NET_BIND_SERVICE',
    fix: "Set capabilities.drop: [ALL] in the container's securityContext, and remove capabilities.add.",
    checkPod: checkLinuxContainers(({ add = [], drop = [] }, pod) => {
      // Pod Security's strictest level allows this one.
      const added = checkAdded(
        add.filter((name) => normalizeCapability(name) !== 'NET_BIND_SERVICE'),
        pod,
      );
      const kept = checkDropped(drop, 'ALL');
      if (!added || !kept) return added || kept;
      return { ...added, text: `${added.text}, and ${kept}`, holds: [...added.holds, '-'] };
    }),
  },
  {
    name: 'net-raw',
    severity: 'low',
    titles: /NET_RAW/i,
    expects: 'Every Linux container drops NET_RAW',
    fix: "Set capabilities.drop: [ALL] in the container's securityContext, and do not add NET_RAW.",
    checkPod: checkLinuxContainers(({ add = [], drop = [] }) => {
      const added = add.find((name) => ['ALL', 'NET_RAW'].includes(normalizeCapability(name)));
      return added ? `capabilities.add: ${added}` : checkDropped(drop, 'NET_RAW');
    }),
  },
  {
    name: 'hostProcess',
    severity: 'high',
    titles: /HostProcess/i,
    expects: 'No container is a Windows host process',
    fix: 'Remove windowsOptions.hostProcess from the securityContext.',
    checkPod: checkContainers(({ hostProcess }) => hostProcess && 'windowsOptions.hostProcess: true'),
  },
  {
    name: 'hostPath',
    severity: 'high',
    titles: /HostPath volumes/i,
    expects: 'No pod has a hostPath volume',
    fix: 'Replace the hostPath volume with an emptyDir, a ConfigMap or a PersistentVolumeClaim.',
    checkPod: ({ hostPaths = [] }) =>
      hostPaths.map(({ name, path, isWritable }) => ({
        text: `${isWritable ? 'writable ' : ''}volume "${name}": hostPath: ${path}`,
        holds: [`${isWritable ? '*' : 'read'} ${quoteWord(posix.join(path.replaceAll('\\', '/'), '/'))}*`],
      })),
  },
  {
    name: 'hostPort',
    severity: 'medium',
    titles: /HostPorts/i,
    expects: 'No container has a hostPort',
    fix: "Remove hostPort from the container's ports, and reach it through a Service.",
    checkPod: checkContainers(({ hostPorts }) => {
      const ports = hostPorts?.map(String);
      return ports && { text: `hostPort: ${formatFirstFew(ports, 20)}`, holds: ports };
    }),
  },
  {
    name: 'secret-env',
    severity: 'low',
    titles: /secrets as environment variables/i,
    expects: 'No container has a Secret in its environment',
    fix: 'Mount the Secret as a volume, in place of secretKeyRef or secretRef.',
    checkPod: checkContainers(({ secretEnv = [], secretEnvFrom }) => {
      const uses = [
        ...secretEnv.map((name) => `env ${name}: secretKeyRef`),
        ...(secretEnvFrom ? ['envFrom: secretRef'] : []),
      ];
      return formatFirstFew(uses, 6);
    }),
  },
  {
    name: 'seccomp',
    severity: 'low',
    titles: /seccomp profile/i,
    expects: 'Every Linux container has the seccomp profile RuntimeDefault or Localhost',
    fix: "Set seccompProfile.type: RuntimeDefault in the pod's securityContext.",
    checkPod: checkLinuxContainers(
      ({ seccomp = 'unset' }) =>
        seccomp !== 'RuntimeDefault' && seccomp !== 'Localhost' && `seccompProfile.type: ${seccomp}`,
    ),
  },
  {
    name: 'token',
    severity: 'low',
    titles: /service account tokens are only mounted/i,
    expects: 'No pod mounts a service account token',
    fix: "Set automountServiceAccountToken: false in the pod's spec, unless it calls the API.",
    checkPod({ automount, hasAutomountedToken, tokenVolumes = [] }, { accountAutomounts }) {
      const texts = tokenVolumes.map((name) => `volume "${name}": a service account token`);
      const automounts = automount ?? accountAutomounts;
      if (hasAutomountedToken ?? automounts) {
        texts.push(
          automounts
            ? `automountServiceAccountToken: ${automount ?? 'unset, and not false on its service account'}`
            : 'a pod still holds a token, though automount is off: delete the pod',
        );
      }
      return texts.map((text) => ({ text, holds: ['token'] }));
    },
  },
];

export const podRules = rules.map((rule): ObjectRule => ({ ...rule, audits: /\b(?:pods?|psp|all)\b/ }));

/** Gives what to change in a container, if anything. Text alone holds `-`, which is only that it breaks the rule. */
type ContainerCheck = (container: ContainerFacts, pod: PodFacts) => Fault | string | false | undefined;

function forbidHostNamespace(name: 'hostPID' | 'hostIPC' | 'hostNetwork', titles: RegExp): PodRule {
  return {
    name,
    severity: 'high',
    titles,
    expects: `No pod sets ${name}`,
    fix: `Remove ${name}: true from the pod's spec.`,
    checkPod: (pod) => (pod[name] ? [{ text: `${name}: true`, holds: [name] }] : []),
  };
}

/** In `holds`, containers are counted and not named, so that another one is worse and a new name is not. */
function checkContainers(check: ContainerCheck): (pod: PodFacts) => Fault[] {
  return (pod) => {
    const counts = new Map<string, number>();
    const count = (what: string): string =>
      `${what} ${counts.set(what, (counts.get(what) ?? 0) + 1).get(what)}`;
    return pod.containers.flatMap((container) => {
      const found = check(container, pod);
      if (!found) return [];
      const { text, holds, severity }: Fault =
        typeof found === 'string' ? { text: found, holds: ['-'] } : found;
      const { type, name } = container;
      return {
        text: `${type ? `${type} ` : ''}container "${name}": ${text}`,
        holds: holds.map((what) => count(`${type ?? 'container'} ${what}`)),
        severity,
      };
    });
  };
}

function checkLinuxContainers(check: ContainerCheck): (pod: PodFacts) => Fault[] {
  return checkContainers((container, pod) => !pod.isWindows && check(container, pod));
}

function checkAdded(added: string[], { hostUsers }: PodFacts): Fault | false {
  const names = added.map(normalizeCapability);
  const isGrave = hostUsers !== false && names.some((name) => graveCapability.test(name));
  return (
    added.length > 0 && {
      text: `capabilities.add: ${formatFirstFew(added, 20)}`,
      holds: names.map((name) => (name === 'ALL' ? '*' : quoteWord(name))),
      severity: isGrave ? 'high' : 'medium',
    }
  );
}

/** Runtimes differ in the spellings that they accept, so any counts when added, and only the proper one when dropped. */
function checkDropped(dropped: string[], wanted: string): string | false {
  if (dropped.includes('ALL') || dropped.includes(wanted)) return false;
  const misspelt = dropped.find((name) => ['ALL', wanted].includes(normalizeCapability(name)));
  return misspelt
    ? `capabilities.drop has "${misspelt}": write ${normalizeCapability(misspelt)} in capitals${/^cap_/i.test(misspelt) ? ', without CAP_' : ''}`
    : `capabilities.drop lacks ${wanted}`;
}

function normalizeCapability(name: string): string {
  return name.toUpperCase().replace(/^CAP_/, '');
}
