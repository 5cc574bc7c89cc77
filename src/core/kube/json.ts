import { tryParse } from '../model/errors.js';

/** Undefined for text that is no JSON. The parser's own message would quote the text, which may hold a credential. */
export function parseJsonOrNothing<T>(text: string): T | undefined {
  return tryParse(() => (JSON.parse(text) as T | null) ?? undefined);
}

export function parseQuietly<T>(text: string): T {
  const value = parseJsonOrNothing<T>(text);
  if (value === undefined) throw new Error('what came is not JSON');
  return value;
}

/** What a JSON Web Token says of itself. Nothing is verified. */
export function readClaims<T>(token: string): T | undefined {
  return parseJsonOrNothing(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
}
