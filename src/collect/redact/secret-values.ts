// The scan pod's filter is made from the exported patterns too.
export const mask = '[redacted]';

/** A name and what joins it to its value: `name=`, `name: `, `"name": `, `--name `. */
export const named = /(?<![\w.-])(?:([\w.-]+)(?:\\*["'])?[ \t]{0,8}[=:][ \t]*|(--[\w.-]+)[ \t]+(?=[^\s-]))/g;

export const secretWord =
  /passw(?:or)?d|passphrase|secret|token|credential|(?:api|access|private|account)_?key/;
export const secretEnding =
  /(?:^|_)(?:pass|pwd|pw|psk|keys?|key_data|auth|authorization|cookie|dsn|sig|signature|salt)$/;
/** Names of things about a secret, such as where it is kept, and the labels of what an audit found. */
export const harmlessName =
  /(?:file|path|dir|ttl|timeout|expiration|webhook|config|name|ref|type|mode|url|endpoint|issuer|audiences?|provider|found)$|(?:client_cert|anonymous)_auth$|automount|^found_/;
export const harmlessValue = /^(?:|true|false|yes|no|null|none|<none>|notset)$/;
/** A script's variable or command, an object (whose own keys are looked at in turn), or a switch in JSON. */
export const notAValue =
  /\\?"?\$(?:[({]|[A-Z_]+(?![^\s"\\]))|\{(?:[\s"}]|\\"|\w+: )|(?:true|false|null)["',}\]]/y;
/** What follows the name of a key's file that could not be read. */
export const fileError = /No such file or directory|Permission denied/y;
export const filePath = /^\/[a-z._-]+\/[\w./@-]*["',]*$/;

export const quoted = /"((?:[^"\\\n]|\\.)*)|'([^'\n]*)|\\+"([^"\n]*[^"\n\\])?/y;
/** The rest of `"NAME=a b"`, as systemd units have it. */
const restOfQuotedVariable = /(?<="[A-Z][A-Z\d_]*=)[^"\\\n]+(?=")/y;
export const list = /\[[^\]]*\]?[^\s"',;&}\\]*/y;
export const word = /(?:(?:Basic|Bearer) +[^\s"']+|\S*)/y;
/** The lines under a YAML key that are values, not further keys. */
export const valueLine = /\r?\n[ \t]*(?:- +|[ \t])(?![ \t-]|[\w./-]+:(?:\s|$))(.+)/gy;
const restOfLine = /.*/y;
/** What stands before a part of one of Kubernetes' names. */
export const startOfName =
  /(?:\b(?:system|User|Group|ServiceAccount|(?:Cluster)?Role(?:Binding)?)[:/]|(?:name|binding|subject|account): )[\w.:/@-]*$/;

/** Masks the values of flags, variables and YAML or JSON keys whose names say that they are secret. */
export function maskNamedSecrets(text: string): string {
  let masked = '';
  let copied = 0;
  named.lastIndex = 0;
  for (let match = named.exec(text); match; match = named.exec(text)) {
    const name = match[1] ?? match[2] ?? '';
    const at = named.lastIndex;
    if (!isSecretName(name) || isPartOfName(text, match)) continue;
    if (matchAt(notAValue, text, at) || matchAt(fileError, text, at)) continue;
    const below = match[0].trimEnd().endsWith(':') ? findValuesBelow(text, at) : [];
    for (const [start, end] of below.length > 0 ? below : [findValueAt(text, at, match)]) {
      if (isHarmless(name, text.slice(start, end).trim())) continue;
      masked += text.slice(copied, start) + mask;
      named.lastIndex = copied = end;
    }
  }
  return copied === 0 ? text : masked + text.slice(copied);
}

export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[.-]/g, '_')
    .toLowerCase();
  return (secretWord.test(words) || secretEnding.test(words)) && !harmlessName.test(words);
}

/** Kubernetes joins names with bare colons: `system:serviceaccount:external-secrets:sync`, `role: vault-auth:reviewer`. */
function isPartOfName(text: string, name: RegExpExecArray): boolean {
  if (!/[\w.-]:$/.test(name[0]) || !/\w/.test(text[name.index + name[0].length] ?? '')) return false;
  return startOfName.test(text.slice(Math.max(0, name.index - 300), name.index));
}

function isHarmless(name: string, value: string): boolean {
  return harmlessValue.test(value) || (filePath.test(value) && !/pass/i.test(name));
}

/** Where the value that starts at `at` lies, within its quotes if it has any. */
function findValueAt(text: string, at: number, name: RegExpExecArray): [start: number, end: number] {
  const inQuotes = matchAt(quoted, text, at);
  if (inQuotes) {
    const end = at + inQuotes[0].length;
    return [end - (inQuotes[1] ?? inQuotes[2] ?? inQuotes[3] ?? '').length, end];
  }
  const indent = /(?:^|\n)([ \t-]*)$/.exec(text.slice(Math.max(0, name.index - 80), name.index))?.[1];
  const isYaml = indent !== undefined && /[:=][ \t]+$/.test(name[0]);
  const value =
    (isYaml
      ? matchAt(restOfLine, text, at)
      : (matchAt(restOfQuotedVariable, text, at) ?? matchAt(list, text, at) ?? matchAt(word, text, at))
    )?.[0] ?? '';
  const end = at + value.length;
  return [at, isYaml && value !== '' ? findEndOfIndented(text, end, indent.length) : end];
}

function findValuesBelow(text: string, from: number): [start: number, end: number][] {
  valueLine.lastIndex = from;
  return [...text.matchAll(valueLine)].map((line) => {
    const end = line.index + line[0].length;
    return [end - (line[1] ?? '').length, end];
  });
}

/** A YAML value goes on for as long as lines are indented further than its key. */
function findEndOfIndented(text: string, from: number, keyIndent: number): number {
  let end = from;
  for (;;) {
    const line = matchAt(/(?:\r?\n)+([ \t]+).*/y, text, end);
    if (!line || (line[1] ?? '').length <= keyIndent) return end;
    end += line[0].length;
  }
}

function matchAt(sticky: RegExp, text: string, at: number): RegExpExecArray | null {
  sticky.lastIndex = at;
  return sticky.exec(text);
}
