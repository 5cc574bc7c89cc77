import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { writeAtomically } from '../../src/keep/store/atomic-file.js';
import { openKubelet } from '../samples/configz.js';
import { sampleOutput, type SampleOptions } from '../samples/output.js';
import type { Defer } from '../sandbox/undo-stack.js';
import { startSandbox } from '../sandbox/sandbox.js';
import { demoNodes, poolLabel, regression } from './story.js';
import { createWorkloads, startIntruder } from './workloads.js';

/** Where the demo's results come from. */
export interface Source {
  /** Keys of the exporter's config file. */
  config: object;
  kubeconfig?: string;
  /** Makes the next result of one node worse. */
  regress: () => Promise<void> | void;
  /** Starts a privileged pod, where there is a cluster. */
  intrude?: () => Promise<void>;
}

export const namespace = 'kube-bench';

export async function clusterSource(defer: Defer): Promise<Source> {
  const { kubeconfig, admin, kubelets, nodes, createNamespace, stop } = await startSandbox();
  defer(stop);
  for (const { name, behaviour } of demoNodes) kubelets.behave(name, { durationMs: 1000, ...behaviour });
  await nodes.add(...demoNodes);
  await createNamespace(namespace, { askKubelet: true, clusterTemplate: 'leaves-to-objects' });
  await createWorkloads(admin);
  return {
    kubeconfig,
    config: { kubeconfig, namespace, nodeGroupLabel: [poolLabel], ttl: '20s', staleAfter: '5m' },
    regress: () => kubelets.behave(regression.node, { durationMs: 1000, dropIn: openKubelet }),
    intrude: () => startIntruder(admin),
  };
}

export async function fileSource(folder: string): Promise<Source> {
  const input = join(folder, 'results');
  const save = (node: string, sample: SampleOptions): Promise<void> =>
    writeAtomically(join(input, `${node}.json`), sampleOutput({ node, ...sample }), 0o600);

  await mkdir(input);
  for (const { name, role, os, behaviour } of demoNodes) {
    if (os !== 'windows' && !behaviour?.waiting)
      await save(name, { role, kubelet: behaviour?.configz ? 'refused' : 'agrees', ...behaviour?.sample });
  }
  return {
    config: { input: [input], staleAfter: '7d' },
    regress: () => save(regression.node, { kubelet: 'open' }),
  };
}
