// The controller manager and the scheduler.

import { bindConfigFile, bindProgram } from './facts.js';
import { mustBe, mustBeSet, mustBindLoopback, mustNotTurnOff, mustSatisfy } from './requirements.js';
import type { SettingRule } from './rule.js';

const manager = bindProgram('kube-controller-manager');
const scheduler = bindProgram('kube-scheduler');
const everyAddress = { default: '0.0.0.0' };
const delegations = ['authentication-kubeconfig', 'authorization-kubeconfig'];
/** With this file, the scheduler ignores the flags for what the file can hold. */
const schedulerSetting = bindConfigFile(scheduler('path', 'config'));

export const managerKubeconfigs = ['kubeconfig', ...delegations].map((flag) => manager('path', flag));
export const schedulerKubeconfigs = [
  schedulerSetting('path', 'kubeconfig', 'clientConnection.kubeconfig'),
  ...delegations.map((flag) => scheduler('path', flag)),
];
const tokenKey = manager('path', 'service-account-private-key-file');
export const managerKeys = [tokenKey, manager('path', 'cluster-signing-key-file')];

// prettier-ignore
export const controllerRules: readonly SettingRule[] = [
  { name: 'controller-manager-pod-gc', severity: 'low', titles: /terminated-pod-gc-threshold/i,
    ...mustSatisfy(manager('number', 'terminated-pod-gc-threshold'), 'is set, and above 0', '1000', (pods) => Number(pods) > 0) },
  { name: 'controller-manager-profiling', severity: 'low', titles: /-profiling/i, ...mustBe(manager('boolean', 'profiling', { default: 'true' }), 'false') },
  { name: 'controller-manager-own-accounts', severity: 'medium', titles: /use-service-account-credentials/i,
    ...mustBe(manager('boolean', 'use-service-account-credentials', { default: 'false' }), 'true') },
  { name: 'controller-manager-token-key', severity: 'medium', titles: /service-account-private-key-file/i, ...mustBeSet("the service accounts' private key", tokenKey) },
  { name: 'controller-manager-root-ca', severity: 'medium', titles: /root-ca-file/i, ...mustBeSet("the cluster's CA bundle", manager('text', 'root-ca-file')) },
  { name: 'controller-manager-server-rotation', severity: 'medium', titles: /RotateKubeletServerCertificate/i,
    ...mustNotTurnOff(manager('gate', 'RotateKubeletServerCertificate'), manager('gate', 'AllBeta')) },
  { name: 'controller-manager-bind-address', severity: 'medium', titles: /-bind-address .*127\.0\.0\.1/i,
    ...mustBindLoopback(manager('text', 'bind-address', everyAddress), manager('number', 'secure-port')) },
  { name: 'scheduler-profiling', severity: 'low', titles: /-profiling/i,
    ...mustBe(schedulerSetting('boolean', 'profiling', 'enableProfiling', { default: 'true' }), 'false') },
  { name: 'scheduler-bind-address', severity: 'medium', titles: /-bind-address .*127\.0\.0\.1/i,
    ...mustBindLoopback(scheduler('text', 'bind-address', everyAddress), scheduler('number', 'secure-port')) },
];
