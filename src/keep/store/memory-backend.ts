import type { Backend } from './backend.js';
import type { RecordDocument } from './record-format.js';

/** For commands that answer from their input alone, and leave nothing on disk. */
export function createMemoryBackend(description: string): Backend {
  const documents = new Map<string, RecordDocument>();
  return {
    description,
    load: () => Promise.resolve(),
    read: (key) => Promise.resolve(documents.get(key)),
    async modify(key, replace) {
      const next = await replace(documents.get(key));
      if (next === 'remove') documents.delete(key);
      else if (next) documents.set(key, next);
    },
    holdEvidence: (_key, document) => () => document.evidence,
  };
}
