import { Readable } from 'node:stream';
import { noEvidence } from '../../../src/core/model/result.js';
import { viewCluster } from '../../../src/decide/view/cluster-view.js';
import { renderReport } from '../../../src/show/report/formats.js';
import { prepareReport } from '../../../src/show/report/report.js';
import { admin, clusterNode, decisions, offender } from '../../decide/view/decided.js';
import { control, hour, nodeView, now } from '../metrics/views.js';

export const anonymous = control('4.2.1');
export const readOnlyPort = control('4.2.4');
export const [certificates, tokens] = ['3.1.1', '3.1.2'].map((id) =>
  control(id, { target: 'controlplane', manual: true, scored: false }),
);

export const decided = decisions({
  waivers: [{ id: 'cni', controls: ['5.2.2'], namespaces: ['kube-system'], objects: ['DaemonSet/calico-*'] }],
  reviews: [{ id: 'oidc-only', controls: ['3.1.1'], evidence: 'https://tickets.example.com/SEC-201' }],
});

export const rogue = offender('shop', 'Deployment/debug', {
  detail: 'init container "setup": privileged: true',
  pods: 3,
  firstSeen: now - hour,
});

export const offenders = [
  offender('kube-system', 'DaemonSet/calico-node'),
  offender('kube-bench', 'Job/own-scan', { expected: true }),
  rogue,
  admin('Group:devs', { severity: 'medium', detail: 'binds cluster-admin' }),
];

const byKubelet = (rule, scannerStatus) => ({ decidedBy: 'kubelet', rule, scannerStatus });

/** The pool pci has an open kubelet that kube-bench passed, and general-2's kubelet did not answer. */
export function decidedView(objects = { offenders }, more = []) {
  const machine = (name, outcomes, kubelet = 'confirmed') =>
    nodeView(name, { group: name.split('-')[0], outcomes, kubelet, ...decided });
  const open = [[anonymous, 'FAIL', false, byKubelet('anonymous', 'PASS')]];
  const nodes = [
    clusterNode(objects, decided),
    ...['pci-1', 'pci-2', 'pci-3'].map((name) => machine(name, open)),
    machine('general-1', [
      [certificates, 'WARN'],
      [tokens, 'WARN'],
      [anonymous, 'PASS', false, byKubelet('anonymous')],
      [readOnlyPort, 'PASS', false, byKubelet('read-only-port', 'FAIL')],
    ]),
    machine('general-2', [[anonymous, 'PASS', false, { rule: 'anonymous' }]], 'unreachable'),
    ...more,
  ];
  return viewOf(nodes, decided);
}

export function viewOf(nodes, context = {}) {
  return viewCluster(nodes, {
    cluster: 'test',
    at: now,
    nodesKnown: true,
    waivers: [],
    reviews: [],
    ...context,
  });
}

export const evidenceOf = (fields) => async () => () => ({ ...noEvidence, ...fields });

export async function rendered(view, format, filter = {}, evidence = evidenceOf({})) {
  const report = await prepareReport(view, evidence, filter);
  return (await Readable.from(renderReport(format, report)).toArray()).join('');
}
