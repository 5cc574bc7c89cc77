import { createContext } from 'preact';
import { useState } from 'preact/hooks';
import type { ScanAccepted } from '../api/schemas.js';
import { request } from './use-api.js';

/** The last request that was answered. */
interface Asked {
  /** How many there have been since the page was opened. */
  readonly asked: number;
  /** Undefined if it was for every node. */
  readonly node?: string;
  readonly error?: string;
}

export interface Scans extends Asked {
  /** Without a name, every node. */
  readonly start: (node?: string) => void;
  readonly forget: () => void;
}

export const ScansContext = createContext<Scans>({ start() {}, forget() {}, asked: 0 });

export function useScans(): Scans {
  const [state, setState] = useState<Asked>({ asked: 0 });
  const start = (node?: string): void => {
    const init = {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ nodes: node && [node] }),
    };
    void request<ScanAccepted>('scans', init).then(({ error }) =>
      setState(({ asked }) => ({ asked: asked + 1, node, error })),
    );
  };
  return { ...state, start, forget: () => setState({ asked: 0 }) };
}
