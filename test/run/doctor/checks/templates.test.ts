import test from 'ava';
import { checkBenchmark } from '../../../../src/run/doctor/checks/templates.js';
import { scannerImage } from '../../../../src/run/install/platforms.js';

const said = (version, container = {}) =>
  checkBenchmark(version, { containers: [{ name: 'kube-bench', image: scannerImage, ...container }] })
    ?.message ?? '';

test('a cluster that is newer than kube-bench knows is a warning, with any copy of that release', (t) => {
  t.is(said('v1.34.3'), '');
  t.regex(said('v1.35.0-eks-1a2b3c'), /1\.35.*eks-1\.5\.0/);
  t.regex(said('v1.35.0', { image: 'mirror.example.com:5000/kube-bench:v0.9.4' }), /1\.35/);
});

test('a named benchmark, or a later kube-bench, ends that warning', (t) => {
  t.is(said('v1.35.0', { args: ['--benchmark=eks-1.8.0'] }), '');
  t.is(said('v1.35.0', { image: 'aquasec/kube-bench:v0.100.0' }), '');
});
