import { observeEvidence } from './evidence/evidence.js';
import { hostSource } from './host/host-facts.js';
import { configzSource } from './kubelet/configz.js';
import type { FactSource } from './source.js';
import { observeStaticPods } from './static-pods/static-pods.js';

/** From the weakest to the strongest. A new source is a folder beside this file, and a place in this list. */
export const factSources: readonly FactSource[] = [
  observeEvidence,
  hostSource,
  observeStaticPods,
  configzSource,
];

export const documentSources = factSources.filter((source) => typeof source !== 'function');
