import { createContext } from 'preact';
import { useState } from 'preact/hooks';
import type { ScanAccepted } from '../api/schemas.js';
import { request } from './use-api.js';

export interface Scans {
  /** Without names, every node. */
  readonly start: (nodes?: string[]) => void;
  /** How many requests have been answered since the page was opened. */
  readonly asked: number;
  readonly error?: string;
}

export const ScansContext = createContext<Scans>({ start() {}, asked: 0 });

export function useScans(): Scans {
  const [state, setState] = useState<Omit<Scans, 'start'>>({ asked: 0 });
  const start = (nodes?: string[]): void => {
    const init = {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ nodes }),
    };
    void request<ScanAccepted>('scans', init).then(({ error }) =>
      setState(({ asked }) => ({ asked: asked + 1, error })),
    );
  };
  return { ...state, start };
}
