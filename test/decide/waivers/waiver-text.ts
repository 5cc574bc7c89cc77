export const fields = {
  id: 'a',
  controls: '[4.1.1]',
  benchmark: 'cis-1.12',
  reason: 'By design',
  owner: 'platform',
  expires: '2027-06-30',
};

/** A file of one waiver, a key a line from line 2. A change to undefined leaves the key out. */
export function waiverText(changes = {}) {
  const lines = Object.entries({ ...fields, ...changes }).filter(([, value]) => value !== undefined);
  return `waivers:\n  - ${lines.map(([key, value]) => `${key}: ${value}`).join('\n    ')}\n`;
}
