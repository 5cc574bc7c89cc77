import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useState } from 'preact/hooks';
import type { Overview } from '../api/schemas.js';
import { Downloads } from './downloads.js';
import { Link } from './parts/link.js';
import { ScansContext } from './use-scans.js';

export function Header({ overview }: { overview: Overview | undefined }): VNode {
  const scans = useContext(ScansContext);
  return (
    <header class="top">
      <Link to={{}} class="brand">
        <img src="icon.svg" alt="" width={32} height={32} />
        <div>
          <h1>{overview?.cluster || 'kube-bench-exporter'}</h1>
          <small>{['CIS benchmark', overview?.benchmarks.join(', ')].filter(Boolean).join(' · ')}</small>
        </div>
      </Link>
      <div class="actions">
        <ThemeSwitch />
        <Downloads disabled={!overview} />
        <button class="primary" disabled={!overview} onClick={() => scans.start()}>
          Scan now
        </button>
      </div>
    </header>
  );
}

function ThemeSwitch(): VNode {
  const [chosen, choose] = useState(() => remembered((storage) => storage.getItem('theme')));
  useLayoutEffect(() => void (document.documentElement.style.colorScheme = chosen ?? ''), [chosen]);
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (chosen ?? system) === 'dark' ? 'light' : 'dark';
  const toggle = (): void => {
    choose(other === system ? undefined : other);
    remembered((storage) =>
      other === system ? storage.removeItem('theme') : storage.setItem('theme', other),
    );
  };
  return (
    <button
      class="icon"
      onClick={toggle}
      aria-label={`Switch to the ${other} theme`}
      title={`Switch to the ${other} theme`}
    >
      <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}

/** A browser that blocks storage throws at the very mention of it. */
function remembered<Value>(use: (storage: Storage) => Value): Value | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
