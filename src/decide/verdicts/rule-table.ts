import type { Control } from '../../core/model/control.js';
import { memoize } from '../../core/model/memoize.js';

/** By target, each rule with a phrase of its controls' titles. Ids change meaning between benchmarks; titles do not. */
const table = {
  node: {
    'kubelet-anonymous': /anonymous[- ]auth/i,
    'kubelet-authorization': /authorization[- ]mode|explicit authorization/i,
    'kubelet-client-ca': /client[- ]ca[- ]file (?:is|argument)/i,
    'kubelet-read-only-port': /read[- ]only[- ]port/i,
    'kubelet-streaming-timeout': /streaming-connection-idle-timeout/i,
    'kubelet-iptables-chains': /make-iptables-util-chains/i,
    'kubelet-kernel-defaults': /protect-kernel-defaults (?:argument )?is set|kernel protection/i,
    'kubelet-client-rotation': /rotate-certificates/i,
    'kubelet-server-rotation': /RotateKubeletServerCertificate/i,
    'kubelet-ciphers': /kubelet .*strong .*ciphers/i,
    'kubelet-pid-limit': /pod PIDs/i,
    'kubelet-seccomp': /seccomp-default/i,
  },
  policies: {
    admin: /cluster-admin role/i,
    secrets: /access to secrets/i,
    wildcard: /wildcard use/i,
    'create-pods': /to create pods/i,
    'default-sa': /default service accounts/i,
    token: /service account tokens are only mounted/i,
    masters: /system:masters/i,
    escalate: /bind, impersonate and escalate/i,
    pv: /create persistent ?volume/i,
    'node-proxy': /proxy sub-resource/i,
    'csr-approve': /approval sub-resource/i,
    webhooks: /webhook configuration/i,
    'sa-token': /service account token creation/i,
    anonymous: /bindings to system:anonymous/i,
    unauthenticated: /bindings to system:unauthenticated/i,
    authenticated: /bindings to system:authenticated/i,
    pss: /policy control mechanism|enforces pod security standard/i,
    privileged: /privileged containers/i,
    hostPID: /host process ID/i,
    hostIPC: /host IPC/i,
    hostNetwork: /host network/i,
    escalation: /allowPrivilegeEscalation/i,
    root: /\broot containers/i,
    'net-raw': /NET_RAW/i,
    'caps-added': /added capabilities/i,
    'caps-kept': /capabilities assigned/i,
    hostProcess: /HostProcess/i,
    hostPath: /HostPath volumes/i,
    hostPort: /HostPorts/i,
    netpol: /namespaces have network ?policies/i,
    'secret-env': /secrets as environment variables/i,
    seccomp: /seccomp profile/i,
    'default-ns': /default namespace/i,
  },
} as const;

export type KubeletRuleName = keyof typeof table.node;
export type PolicyRuleName = keyof typeof table.policies;

const phrases = new Map(Object.entries(table).map(([target, rules]) => [target, Object.entries(rules)]));

/** The name of the rule that can decide a control, if there is one. */
export const ruleOf = memoize(
  ({ benchmark, target, title }: Pick<Control, 'benchmark' | 'target' | 'title'>) => {
    // OpenShift 3 asks for the opposite in the same words: "anonymous-auth is not disabled".
    if (benchmark === 'rh-0.7') return undefined;
    const words = title.replace(/\s+/g, ' ');
    const [name] = phrases.get(target)?.find(([, phrase]) => phrase.test(words)) ?? [];
    return name;
  },
);
