import type { Unconfirmed } from '../../../core/model/kubelet.js';

/** All that is kept of a kubelet's reply to `/configz`. */
export const settingPaths = [
  'authentication.anonymous.enabled',
  'authentication.x509.clientCAFile',
  'authorization.mode',
  'readOnlyPort',
  'streamingConnectionIdleTimeout',
  'makeIPTablesUtilChains',
  'protectKernelDefaults',
  'rotateCertificates',
  'featureGates.RotateKubeletServerCertificate',
  'featureGates.AllBeta',
  'tlsCipherSuites',
  'tlsMinVersion',
  'podPidsLimit',
  'seccompDefault',
] as const;
export type SettingPath = (typeof settingPaths)[number];

/** Each as text, a list joined by commas. A kubelet leaves out most that are zero or false. */
export type KubeletSettings = Readonly<Partial<Record<SettingPath, string>>>;

/** The settings, or why there are none. */
export type KubeletReply = KubeletSettings | Unconfirmed;
