import test from 'ava';
import { listEveryObject } from '../../../src/run/commands/bootstrap.js';
import { detectPlatform, platformNames, platforms } from '../../../src/run/install/platforms.js';
import { buildScannerObjects } from '../../../src/run/install/scanner-objects.js';
import { buildNodePod } from '../../../src/run/install/scanner-pods.js';

test("a node's version, labels and image tell its platform", (t) => {
  const of = (kubeletVersion, osImage = 'Ubuntu', labels = {}) =>
    detectPlatform({ kubeletVersion, osImage, labels });
  t.is(of('v1.34.1'), 'generic');
  t.is(of('v1.32.3-eks-473151a', 'Bottlerocket OS 1.40.0'), 'eks');
  t.is(of('v1.33.5-gke.1080000'), 'gke');
  t.is(of('v1.33.2', 'Ubuntu', { 'kubernetes.azure.com/cluster': 'group' }), 'aks');
  t.is(of('v1.33.4+k3s1'), 'k3s');
  t.is(of('v1.33.4+rke2r1'), 'rke2');
  t.is(of('v1.34.1', 'Talos (v1.11.2)'), 'minimal');
});

test('no scanner may write, or read Secrets or ConfigMaps', (t) => {
  const rules = Object.values(platforms).flatMap((one) => [
    ...one.detectionRules,
    ...one.auditRules,
    ...one.withObjectChecks.auditRules,
  ]);
  for (const { resources, verbs, resourceNames } of rules) {
    t.false(resources.some((resource) => ['*', 'secrets', 'configmaps'].includes(resource)));
    if (verbs.includes('impersonate'))
      t.deepEqual([resources, resourceNames], [['users'], ['system:authenticated']]);
    else t.true(verbs.every((verb) => ['get', 'list'].includes(verb)));
  }
});

test('only on AKS may kube-bench see nodes, or it would take any cluster on Azure for AKS', (t) => {
  const seeNodes = Object.entries(platforms).filter(([, { detectionRules, auditRules }]) =>
    [...detectionRules, ...auditRules].some(({ resources }) => resources.includes('nodes')),
  );
  t.deepEqual(
    seeNodes.map(([name]) => name),
    ['aks'],
  );
});

test('bootstrap makes mounts below a host path read-only too, on clusters that know how', (t) => {
  const settingsOn = (version) => [
    ...new Set(buildNodePod(platforms.generic, { version }).mounts.map((one) => one.recursiveReadOnly)),
  ];
  t.deepEqual(settingsOn('v1.31.2-eks-1a2b3c'), ['IfPossible']);
  t.deepEqual(settingsOn('v1.30.9'), [undefined]);
});

test('bootstrap --remove knows the objects of every platform', (t) => {
  const place = { namespace: 'audit', cronjob: 'kube-bench' };
  const nameOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;
  const known = listEveryObject(place).map(nameOf);
  const made = platformNames.flatMap((platform) => buildScannerObjects({ ...place, platform, image: 'any' }));
  t.deepEqual(
    made.map(nameOf).filter((name) => !known.includes(name)),
    [],
  );
});
