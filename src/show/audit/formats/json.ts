import type { Audit } from '../audit.js';

/** One document, with a line for each node. */
export function* write({ nodes, ...rest }: Audit): Iterable<string> {
  yield `${JSON.stringify(rest, undefined, 2).slice(0, -2)},\n  "nodes": [`;
  let separator = '';
  for (const node of nodes) {
    yield `${separator}\n    ${JSON.stringify(node)}`;
    separator = ',';
  }
  yield '\n  ]\n}\n';
}
