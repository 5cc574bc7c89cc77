import test from 'ava';
import { createBareNode } from '../../../../src/core/model/node.js';
import { checkReadOnlyHosts, checkScans } from '../../../../src/run/doctor/checks/nodes.js';
import { platforms } from '../../../../src/run/install/platforms.js';

const templateOf = (platform) => ({
  spec: {
    template: { spec: { volumes: platforms[platform].hostPaths.map((path) => ({ hostPath: { path } })) } },
  },
});
const cureOf = (platform, osImage, kubeletVersion) =>
  checkReadOnlyHosts([{ ...createBareNode('n1'), osImage, kubeletVersion }], templateOf(platform))?.cure;

test('a read-only host is told which preset it needs, until its template mounts no more', (t) => {
  t.regex(cureOf('generic', 'Talos (v1.11.0)', 'v1.34.1'), /platform to minimal/);
  t.regex(
    cureOf('eks', 'Bottlerocket OS 1.50.0', 'v1.34.1-eks-1a2b3c'),
    /platform to eks, and scanner.hostPaths/,
  );
  t.is(cureOf('minimal', 'Talos (v1.11.0)', 'v1.34.1'), undefined);
  t.is(cureOf('generic', 'Ubuntu 24.04', 'v1.34.1'), undefined);
});

test('failed scans are a fault where no node is scanned, and otherwise a warning', (t) => {
  const node = (name, reason?) => ({ name, state: 'fresh', error: reason && { reason, message: 'No.' } });
  const levels = (...nodes) => checkScans(nodes, 'audit', true).map(({ level }) => level);
  t.deepEqual(levels(node('a'), node('_cluster')), []);
  t.deepEqual(levels(node('a'), node('b', 'image_pull')), ['warn']);
  t.deepEqual(levels(node('a', 'image_pull'), node('_cluster')), ['fail']);
  const [both] = checkScans([node('a', 'admission'), node('_cluster', 'admission')], 'audit', true);
  t.notRegex(both.cure, /hostAccess/);
});
