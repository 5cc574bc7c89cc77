import type { ComponentChildren, VNode } from 'preact';
import type { Answer } from '../use-api.js';

export function Loaded<Data>({
  answer,
  children,
}: {
  answer: Answer<Data>;
  children: (data: Data) => ComponentChildren;
}): VNode {
  return (
    <>
      {answer.error && <p class="banner ERROR">{answer.error}</p>}
      {answer.data ? children(answer.data) : !answer.error && <p class="empty">Loading…</p>}
    </>
  );
}
