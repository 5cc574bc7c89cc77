import { noEvidence } from '../../../src/core/model/result.js';
import { admin, clusterNode, decisions, offender } from '../../decide/view/decided.js';
import { control, HandView, hour, nodeView, now } from '../metrics/views.js';

const anonymous = control('4.2.1');
const certificates = control('3.1.1', { manual: true, scored: false });
const auditPolicy = control('3.2.2', { manual: true, scored: false });

/** An open kubelet that kube-bench passed, one that is unconfirmed, a review, and offenders of every standing. */
export function decidedCluster({ objects = {}, text = '' } = {}) {
  const decided = decisions({
    waivers: [
      { id: 'cni', controls: ['5.2.2'], namespaces: ['kube-system'], objects: ['DaemonSet/calico-*'] },
    ],
    reviews: [
      {
        id: 'oidc',
        controls: ['3.1.1'],
        reason: `OIDC only${text}`,
        evidence: 'https://example.com/SEC-201',
      },
    ],
  });
  const machine = (name, group, kubelet, status, more = {}) =>
    nodeView(name, {
      ...decided,
      group,
      kubelet,
      outcomes: [
        [certificates, 'WARN'],
        [auditPolicy, 'WARN'],
        [anonymous, status, false, more],
      ],
    });
  const offenders = [
    offender('kube-system', 'DaemonSet/calico-node'),
    offender('shop', 'Deployment/web', { detail: `init container "setup": privileged: true${text}` }),
    offender('shop', 'Pod/debug', { firstSeen: now - hour }),
    offender('batch', 'CronJob/backup', { severity: 'medium' }),
    admin(`User:alice${text}`, { detail: 'binds cluster-admin' }),
    admin('User:bob', { detail: 'binds cluster-admin' }),
    admin('Group:system:masters', { expected: true }),
  ];
  const overturned = { decidedBy: 'kubelet', scannerStatus: 'PASS' };
  const nodes = [
    clusterNode({ offenders, ...objects }, decided),
    ...['pci-1', 'pci-2', 'pci-3'].map((name) => machine(name, 'pci', 'confirmed', 'FAIL', overturned)),
    machine('general-1', 'general', 'confirmed', 'PASS', { decidedBy: 'kubelet' }),
    machine('general-2', 'general', 'refused', 'PASS'),
  ];
  return Object.assign(new HandView(nodes, decided), { evidence: async () => () => noEvidence });
}
