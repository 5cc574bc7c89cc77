import type { Result } from '../../../core/model/result.js';
import type { KubeletRuleName } from '../rule-table.js';
import type { KubeletSettings, SettingPath } from './settings.js';

export interface KubeletRule {
  /** The one setting that is shown as evidence. */
  readonly setting: SettingPath;
  /** What it is where the reply leaves it out. Without this, such a reply proves nothing. */
  readonly absent?: string;
  readonly wanted: string;
  /** Undefined where it cannot tell. `scanned` is kube-bench's result. */
  passes(value: string, settings: KubeletSettings, scanned: Result): boolean | undefined;
}

export const unset = 'not set';

export const kubeletRules: Record<KubeletRuleName, KubeletRule> = {
  'kubelet-anonymous': { setting: 'authentication.anonymous.enabled', ...is('false') },
  'kubelet-authorization': { setting: 'authorization.mode', ...is('Webhook') },
  'kubelet-client-ca': {
    setting: 'authentication.x509.clientCAFile',
    absent: unset,
    wanted: 'is set',
    passes: (file) => file !== unset,
  },
  'kubelet-read-only-port': { setting: 'readOnlyPort', absent: '0', ...is('0') },
  'kubelet-streaming-timeout': {
    setting: 'streamingConnectionIdleTimeout',
    wanted: 'is above 0',
    passes: (duration) => /^[^-]*[1-9]/.test(duration),
  },
  'kubelet-iptables-chains': { setting: 'makeIPTablesUtilChains', ...is('true') },
  'kubelet-kernel-defaults': { setting: 'protectKernelDefaults', absent: 'false', ...is('true') },
  'kubelet-client-rotation': {
    setting: 'rotateCertificates',
    absent: unset,
    wanted: 'is true',
    passes: rotatesClientCertificate,
  },
  'kubelet-server-rotation': {
    setting: 'featureGates.RotateKubeletServerCertificate',
    absent: unset,
    wanted: 'is not turned off',
    // Like every beta gate, it is on by default.
    passes: (gate, settings) =>
      gate === unset ? settings['featureGates.AllBeta'] !== 'false' : gate === 'true',
  },
  'kubelet-ciphers': {
    setting: 'tlsCipherSuites',
    absent: unset,
    wanted: 'lists strong ciphers only, or tlsMinVersion is VersionTLS13',
    passes: offersStrongCiphers,
  },
  'kubelet-pid-limit': {
    setting: 'podPidsLimit',
    absent: unset,
    wanted: 'is above 0',
    passes: (limit) => Number(limit) > 0,
  },
  'kubelet-seccomp': { setting: 'seccompDefault', absent: 'false', ...is('true') },
};

function is(wanted: string): Pick<KubeletRule, 'wanted' | 'passes'> {
  return { wanted: `is ${wanted}`, passes: (value) => value === wanted };
}

/** A kubelet prints "off" and "never set" alike, and the benchmarks accept the second. */
function rotatesClientCertificate(
  value: string,
  _: KubeletSettings,
  { evidence }: Result,
): boolean | undefined {
  if (value !== unset) return value === 'true';
  const sawTrue = /^(?![ \t]*#).*(?:rotateCertificates"?: *|--rotate-certificates=)true/m.test(
    evidence.actual,
  );
  return sawTrue ? false : undefined;
}

const strongCipher =
  /^TLS_(?:ECDHE_(?:ECDSA|RSA)_WITH_)?(?:AES_(?:128|256)_GCM_SHA\d+|CHACHA20_POLY1305(?:_SHA256)?)$/;

/** Older benchmarks accept two ciphers without forward secrecy, and name them. */
function offersStrongCiphers(
  ciphers: string,
  { tlsMinVersion }: KubeletSettings,
  { control, evidence }: Result,
): boolean {
  const accepted = new Set(
    `${control.remediation} ${evidence.expected}`.match(/TLS_RSA_WITH_AES_\d+_GCM_SHA\d+/g),
  );
  return (
    tlsMinVersion === 'VersionTLS13' ||
    ciphers.split(',').every((cipher) => strongCipher.test(cipher) || accepted.has(cipher))
  );
}
