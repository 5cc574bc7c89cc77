import type { VNode } from 'preact';
import { useContext, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { tryParse } from '../../core/model/errors.js';
import type { Overview } from '../api/schemas.js';
import { useDownload } from './parts/download.js';
import { Link } from './parts/link.js';
import { filterLabels, listChosenMarks, listFilters, toQuery, toScope, useNavigation } from './route.js';
import { ScansContext } from './scans.js';

export function Header({ overview }: { overview: Overview | undefined }): VNode {
  const scans = useContext(ScansContext);
  const skip = (): void => document.querySelector<HTMLElement>('.tabs [aria-current]')?.focus();
  return (
    <header class="top">
      {overview && (
        <button class="skip" onClick={skip}>
          Skip to the tabs
        </button>
      )}
      <Link to={{}} clears class="brand">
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
  // A browser that blocks storage throws at the very mention of it.
  const [chosen, choose] = useState(() => tryParse(() => localStorage.getItem('theme')));
  useLayoutEffect(() => void (document.documentElement.style.colorScheme = chosen ?? ''), [chosen]);
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (chosen ?? system) === 'dark' ? 'light' : 'dark';
  const toggle = (): void => {
    choose(other === system ? undefined : other);
    tryParse(() =>
      other === system ? localStorage.removeItem('theme') : localStorage.setItem('theme', other),
    );
  };
  const label = `Switch to the ${other} theme`;
  return (
    <button class="icon" onClick={toggle} aria-label={label} title={label}>
      <svg viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}

/** The build fills this in from the list in report/formats.ts, whose writers cannot be bundled for a browser. */
declare const reportFormats: [format: string, label: string, use: string][];

/** A report holds what the filters leave, and the menu says what that is. */
function Downloads({ disabled }: { disabled: boolean }): VNode {
  const { route } = useNavigation();
  const menu = useRef<HTMLDivElement>(null);
  const { linkTo, status, forget } = useDownload(() => menu.current?.hidePopover());
  const { q, target, worst } = route;
  const mark = listChosenMarks(route).join(',');
  const narrowed = listFilters({ ...route, status: mark, severity: '' })
    .map((key) => `${filterLabels[key]} ${route[key]}`)
    .join(' · ');
  return (
    <>
      <button popovertarget="downloads" disabled={disabled} onClick={forget}>
        Download
      </button>
      <div id="downloads" popover="auto" ref={menu}>
        <p class="muted">{narrowed ? `Only: ${narrowed}` : 'Every control on every node'}</p>
        {status}
        {reportFormats.map(([format, name, use]) => (
          <a class="row" {...linkTo(toQuery({ format, ...toScope(route), target, q, mark, worst }))}>
            <b>{name}</b> <small>{use}</small>
          </a>
        ))}
      </div>
    </>
  );
}
