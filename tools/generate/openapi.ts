import { openApiDocument } from '../../src/show/api/openapi.js';

export default function generate(): Record<string, string> {
  return { 'docs/openapi.json': `${JSON.stringify(openApiDocument(), undefined, 2)}\n` };
}
