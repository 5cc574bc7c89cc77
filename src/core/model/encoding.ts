/** How many leading bytes `encodingOf` looks at. */
export const encodingSample = 64;

/** Tells UTF-16, as Windows PowerShell saves it, from UTF-8: by its byte order mark, else by its zero bytes. */
export function encodingOf(bytes: Uint8Array): 'utf-8' | 'utf-16le' | 'utf-16be' {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';

  const pairs = Math.min(bytes.length, encodingSample) >> 1;
  let littleEndianLead = 0;
  for (let pair = 0; pair < pairs; pair++) {
    littleEndianLead += Number(bytes[2 * pair + 1] === 0) - Number(bytes[2 * pair] === 0);
  }
  if (Math.abs(littleEndianLead) <= pairs / 4) return 'utf-8';
  return littleEndianLead > 0 ? 'utf-16le' : 'utf-16be';
}
