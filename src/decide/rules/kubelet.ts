import { baselineBenchmark, type Control } from '../../core/model/control.js';
import { bindConfigFile, type Setting } from './facts.js';
import {
  hasScannerFailed,
  isLoopback,
  mustBe,
  mustBeSet,
  mustBeUnset,
  mustNotTurnOff,
  mustOfferStrongCiphers,
  mustSatisfy,
} from './requirements.js';
import type { SettingRule } from './rule.js';

export const kubeletConfig: Setting = { program: 'kubelet', type: 'path', flag: 'config' };
export const kubeletDropIns: Setting = { program: 'kubelet', type: 'folder', flag: 'config-dir' };

const setting = bindConfigFile(kubeletConfig);
const gate = (name: string): Setting => setting('gate', name, `featureGates.${name}`, { omitEmpty });
const omitEmpty = true;
const off = { default: 'false', omitEmpty } as const;
/** Without a certificate of its own, the kubelet makes one, and shows its path. */
const selfSigned = { omitEmpty, ambiguousInConfigz: /\/kubelet\.(?:crt|key)$/ } as const;

// prettier-ignore
export const kubelet = {
  anonymous: setting('boolean', 'anonymous-auth', 'authentication.anonymous.enabled', { default: 'false', defaultWithoutFile: 'true' }),
  authorizationMode: setting('text', 'authorization-mode', 'authorization.mode', { default: 'Webhook', defaultWithoutFile: 'AlwaysAllow' }),
  clientCa: setting('path', 'client-ca-file', 'authentication.x509.clientCAFile', { omitEmpty }),
  readOnlyPort: setting('number', 'read-only-port', 'readOnlyPort', { default: '0', defaultWithoutFile: '10255', omitEmpty }),
  streamingTimeout: setting('duration', 'streaming-connection-idle-timeout', 'streamingConnectionIdleTimeout', { default: '4h' }),
  iptablesChains: setting('boolean', 'make-iptables-util-chains', 'makeIPTablesUtilChains', { default: 'true' }),
  kernelDefaults: setting('boolean', 'protect-kernel-defaults', 'protectKernelDefaults', off),
  eventQps: setting('number', 'event-qps', 'eventRecordQPS', { default: '50', bottlerocket: 'event-qps' }),
  certificate: setting('text', 'tls-cert-file', 'tlsCertFile', { ...selfSigned, bottlerocket: 'server-certificate' }),
  key: setting('text', 'tls-private-key-file', 'tlsPrivateKeyFile', { ...selfSigned, bottlerocket: 'server-key' }),
  clientRotation: setting('boolean', 'rotate-certificates', 'rotateCertificates', { omitEmpty, ambiguousInConfigz: /^$/ }),
  serverBootstrap: setting('boolean', 'rotate-server-certificates', 'serverTLSBootstrap', { ...off, bottlerocket: 'server-tls-bootstrap' }),
  serverRotation: gate('RotateKubeletServerCertificate'),
  allBeta: gate('AllBeta'),
  ciphers: setting('list', 'tls-cipher-suites', 'tlsCipherSuites', { omitEmpty }),
  minTlsVersion: setting('text', 'tls-min-version', 'tlsMinVersion', { omitEmpty }),
  pidLimit: setting('number', 'pod-max-pids', 'podPidsLimit', { omitEmpty, bottlerocket: 'pod-pids-limit' }),
  seccompDefault: setting('boolean', 'seccomp-default', 'seccompDefault', { ...off, bottlerocket: 'seccomp-default' }),
  staticPods: setting('folder', 'pod-manifest-path', 'staticPodPath', { omitEmpty }),
  kubeconfig: { program: 'kubelet', type: 'path', flag: 'kubeconfig' },
  hostname: { program: 'kubelet', type: 'text', flag: 'hostname-override' },
} satisfies Record<string, Setting>;

/** These benchmarks accept no limit on events. The others accept any. */
const wantsUnlimitedEvents =
  /^(?:ack-|aks-|gke-|eks-1\.[01]\.|(?:cis-)?1\.(?:5|6|20|23)(?:-k3s)?$|(?:k3s|rke2?)-cis-1\.2[34]$|.*microk8s)/;
const serverRotationIsOn = mustNotTurnOff(kubelet.serverRotation, kubelet.allBeta);

// prettier-ignore
export const kubeletRules: readonly SettingRule[] = [
  { name: 'kubelet-anonymous', severity: 'high', titles: /anonymous[- ]auth/i, ...mustBe(kubelet.anonymous, 'false'), needs: 'kubelet-client-ca' },
  { name: 'kubelet-authorization', severity: 'high', titles: /authorization[- ]mode|explicit authorization/i, ...mustBe(kubelet.authorizationMode, 'Webhook'), needs: 'kubelet-client-ca' },
  { name: 'kubelet-client-ca', severity: 'high', titles: /client[- ]ca[- ]file (?:is|argument)/i, ...mustBeSet("the cluster's CA bundle", kubelet.clientCa) },
  { name: 'kubelet-read-only-port', severity: 'high', titles: /read[- ]only[- ]port/i, ...mustBe(kubelet.readOnlyPort, '0'),
    managed: { gke: 'insecureKubeletReadonlyPortEnabled: false' } },
  { name: 'kubelet-iptables-chains', severity: 'low', titles: /make-iptables-util-chains/i, ...mustBe(kubelet.iptablesChains, 'true') },
  { name: 'kubelet-kernel-defaults', severity: 'low', titles: /protect-kernel-defaults (?:argument )?is set|kernel protection/i, ...mustBe(kubelet.kernelDefaults, 'true'),
    first: 'Set the sysctls vm.overcommit_memory=1, kernel.panic=10 and kernel.panic_on_oops=1. With other values the kubelet does not start.' },
  { name: 'kubelet-seccomp', severity: 'medium', titles: /seccomp-default/i, ...mustBe(kubelet.seccompDefault, 'true'),
    managed: { aks: '"seccompDefault": "RuntimeDefault"' } },
  { name: 'kubelet-ciphers', severity: 'medium', titles: /kubelet .*strong .*ciphers/i, ...mustOfferStrongCiphers(kubelet.ciphers, kubelet.minTlsVersion) },
  { name: 'kubelet-serving-certificate', severity: 'medium', titles: /tls-cert-file/i, ...mustBeSet('a certificate that the cluster signed, and its key', kubelet.certificate, kubelet.key) },
  { name: 'kubelet-hostname-override', severity: 'low', titles: /hostname[- ]override/i, ...mustBeUnset(kubelet.hostname),
    first: "Check that the host's own name is the node's. Under another name the kubelet cannot register." },
  { name: 'kubelet-pid-limit', severity: 'medium', titles: /pod PIDs/i,
    ...mustSatisfy(kubelet.pidLimit, 'is above 0', '4096', (limit) => Number(limit) > 0),
    managed: { gke: 'podPidsLimit: 4096', aks: '"podMaxPids": 4096' } },
  { name: 'kubelet-streaming-timeout', severity: 'low', titles: /streaming-connection-idle-timeout/i,
    ...mustSatisfy(kubelet.streamingTimeout, 'is above 0', '5m', (duration) => /^[^-]*[1-9]/.test(duration)) },
  { name: 'kubelet-event-qps', severity: 'low', titles: /event-qps|eventRecordQPS/i,
    ...mustSatisfy(kubelet.eventQps, 'is 0, or a limit where the benchmark accepts one', '0', () => true),
    passes({ read }, { control }) {
      const limit = Number(read(kubelet.eventQps).value);
      return limit === 0 || (limit > 0 && !wantsUnlimitedEvents.test(control.benchmark));
    } },
  { name: 'kubelet-client-rotation', severity: 'medium', titles: /rotate-certificates/i,
    ...mustSatisfy(kubelet.clientRotation, 'is not set to false', 'true', () => true),
    // The benchmarks accept it unset, as on EKS, where a kubelet has no client certificate.
    passes: ({ read }) => read(kubelet.clientRotation).value !== 'false' },
  { name: 'kubelet-server-rotation', severity: 'medium', titles: /RotateKubeletServerCertificate/i,
    ...serverRotationIsOn,
    reads: [...serverRotationIsOn.reads, kubelet.serverBootstrap],
    fix: "Set serverTLSBootstrap to true in the kubelet's configuration, and leave the gate RotateKubeletServerCertificate on.",
    first: "Run an approver of the kubelets' certificate requests. Until a kubelet's is approved, kubectl logs and exec fail, and so do scans.",
    // The gate alone rotates nothing, so it is no ground for overturning a failure.
    passes(facts, scanned) {
      // The managed platforms' benchmarks fail a gate that is left at its default, where kube-bench gets to look.
      const { manual, benchmark } = scanned.control;
      const wouldFail = manual && /^(?:eks|gke|aks)-/.test(benchmark) && !facts.read(kubelet.serverRotation).isSet;
      return serverRotationIsOn.passes(facts, scanned) &&
        (!(wouldFail || hasScannerFailed(scanned)) || facts.read(kubelet.serverBootstrap).value === 'true');
    } },
];

/** Controls of our own, for a benchmark that has none for an open kubelet. Their order gives their ids. */
export const baseline = Object.entries({
  'kubelet-anonymous': 'The kubelet refuses anonymous requests',
  'kubelet-authorization': 'The kubelet asks the API server to authorize each request',
  'kubelet-read-only-port': "The kubelet's read-only port is closed",
}).map(([name, title], index): { rule: SettingRule; control: Control } => {
  const rule = kubeletRules.find((one) => one.name === name) as SettingRule;
  const id = { benchmark: baselineBenchmark, target: 'node', id: `kubelet.${index + 1}` };
  const place = {
    chapter: 'kubelet',
    chapterTitle: 'Kubelet baseline',
    section: 'kubelet',
    sectionTitle: 'Kubelet',
  };
  return { rule, control: { ...id, title, ...place, scored: true, manual: false, remediation: rule.fix } };
});

const proxySetting = bindConfigFile({ program: 'kube-proxy', type: 'path', flag: 'config' });

// prettier-ignore
export const kubeProxy = {
  metricsAddress: proxySetting('text', 'metrics-bind-address', 'metricsBindAddress', { default: '127.0.0.1:10249' }),
  kubeconfig: proxySetting('path', 'kubeconfig', 'clientConnection.kubeconfig'),
};

// prettier-ignore
export const kubeProxyRules: readonly SettingRule[] = [
  { name: 'kube-proxy-metrics', severity: 'low', titles: /kube-proxy .*metrics/i,
    ...mustSatisfy(kubeProxy.metricsAddress, 'is a loopback address', '127.0.0.1:10249', isLoopback) },
];
