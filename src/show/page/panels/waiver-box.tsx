import type { VNode } from 'preact';
import { useContext, useRef, useState } from 'preact/hooks';
import type { ControlDetail } from '../../api/schemas.js';
import type { ControlJson } from '../../contract/schemas.js';
import { Now } from '../parts/ago.js';
import { waiverSnippet } from './waiver-snippet.js';

const mostNamed = 10;

export function WaiverBox({
  control,
  results,
}: {
  control: ControlJson;
  results: ControlDetail['items'];
}): VNode | null {
  const now = useContext(Now);
  const text = useRef<HTMLPreElement>(null);
  const [outcome, setOutcome] = useState('');
  const { FAIL, ERROR, WARN, PASS, STALE } = control.counts;
  const open = FAIL + ERROR + WARN;
  if (open === 0) return null;

  // Where only a few nodes fail, the waiver is for those alone: the rest must still be able to alert.
  const names = results
    .filter(({ status }) => ['FAIL', 'ERROR', 'WARN'].includes(status))
    .map(({ node }) => node);
  const narrow = PASS + STALE > 0 && open <= mostNamed && names.length === open;
  const snippet = waiverSnippet(control, narrow ? names : undefined, now);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(snippet);
      setOutcome('Copied.');
    } catch {
      // There is no clipboard on a plain http:// address other than localhost.
      getSelection()?.selectAllChildren(text.current as HTMLElement);
      setOutcome('Selected: press Ctrl+C.');
    }
  };
  return (
    <details class="waiver">
      <summary>Cannot mend it now? Waive it</summary>
      <p class="muted">
        Add this under <code>waivers:</code> in the waiver file, with a reason and an owner.{' '}
        {!narrow && 'It covers every node.'}
      </p>
      <pre class="snippet" ref={text}>
        {snippet}
      </pre>
      <button onClick={() => void copy()}>Copy waiver</button>{' '}
      <span role="status" class="muted">
        {outcome}
      </span>
    </details>
  );
}
