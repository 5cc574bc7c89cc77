import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { findDecisiveLines, findSubject } from '../../../core/model/decisive-lines.js';
import type { Evidence } from '../../../core/model/result.js';
import { cut, toPrintable } from '../../../core/model/text.js';
import type { ControlJson } from '../../contract/schemas.js';

export function Notes({ notes }: { notes: string[] }): VNode[] {
  return notes.map((note) => <p class="muted">{note}</p>);
}

export function EvidenceFacts({ evidence }: { evidence: Evidence }): VNode | null {
  const { expected, actual, reason, audit } = evidence;
  const toCode = (text: string): ComponentChildren =>
    text.trim() && <pre tabIndex={text.length > 300 ? 0 : undefined}>{toPrintable(text).trim()}</pre>;
  const found = actual.trim() && <Actual {...evidence} />;
  return (
    <Facts
      facts={{ Expected: toCode(expected), Actual: found, Reason: toCode(reason), Audit: toCode(audit) }}
    />
  );
}

/** Leaves out the facts that are empty. */
export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode | null {
  const known = Object.entries(facts).filter(([, value]) => value);
  if (known.length === 0) return null;
  return <dl class="facts row">{known.map(([label, value]) => [<dt>{label}</dt>, <dd>{value}</dd>])}</dl>;
}

/** Where a rule has a fix, kube-bench's remedy is folded away below it. */
export function Remedy({ fix, remediation }: Pick<ControlJson, 'fix' | 'remediation'>): VNode {
  const remedy = <p class="remedy">{toPrintable(remediation).trim() || 'The benchmark gives no remedy.'}</p>;
  if (!fix) return remedy;
  return (
    <>
      <p class="remedy fix">{fix}</p>
      <details class="fold">
        <summary>kube-bench's remedy</summary>
        {remedy}
      </details>
    </>
  );
}

const maxDecisive = 3;
const longLine = 160;

/** What an audit found, with what decided it marked. Long evidence opens on that alone. */
function Actual({ actual, expected }: Evidence): VNode {
  const [whole, showWhole] = useState(false);
  const text = toPrintable(actual).trim();
  const lines = text.split('\n');
  const decisive = findDecisiveLines({ actual: text, expected }).flatMap((index) =>
    addValueLines(lines, index),
  );
  const isLong = decisive.length > 0 && (lines.length > 6 || text.length > 2 * longLine);
  const isBrief = isLong && !whole;
  // The line above a setting often says what it belongs to.
  const brief = new Set(decisive.slice(0, maxDecisive).flatMap((index) => [index - 1, index]));
  const marked = new Set(decisive);
  const subject = findSubject(expected);
  return (
    <>
      <pre
        class={isBrief ? 'brief' : undefined}
        tabIndex={text.length > 300 || lines.length > 6 ? 0 : undefined}
      >
        {lines.map((line, index) => {
          if (isBrief && !brief.has(index)) return (index === 0 || brief.has(index - 1)) && '…\n';
          if (!marked.has(index)) return `${isBrief ? cut(line, longLine) : line}\n`;
          return markDecisive(line, subject, isBrief);
        })}
      </pre>
      {isLong && (
        <button class="plain" onClick={() => showWhole(!whole)}>
          {whole ? 'Show only what decides' : 'Show all of it'}
        </button>
      )}
    </>
  );
}

/** In YAML and JSON, a key such as `anonymous:` has its value on the lines below it. */
function addValueLines(lines: string[], key: number): number[] {
  const [line = '', ...below] = lines.slice(key);
  if (!/[:{[]\s*$/.test(line)) return [key];
  const measureDepth = (text: string): number => text.search(/[^\s-]|$/);
  const end = below.findIndex((one) => measureDepth(one) <= measureDepth(line));
  return Array.from({ length: 1 + (end < 0 ? below.length : end) }, (_, index) => key + index);
}

/** In a whole command line, only the flag is marked. */
function markDecisive(line: string, subject: string | undefined, isBrief: boolean): VNode {
  const flagAt = subject && line.length > longLine ? line.lastIndexOf(subject) : -1;
  const start = flagAt < 0 ? line.search(/\S|$/) : flagAt;
  const end = flagAt < 0 ? line.length : start + line.slice(start).search(/\s|$/);
  const [before, after] = [line.slice(0, start), line.slice(end)];
  const context = longLine / 4;
  return (
    <>
      {isBrief && before.length > context ? `…${before.slice(-context)}` : before}
      <mark>{line.slice(start, end)}</mark>
      {isBrief ? cut(after, context) : after}
      {'\n'}
    </>
  );
}
