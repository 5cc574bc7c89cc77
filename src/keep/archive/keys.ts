import { createPrivateKey, createPublicKey, type KeyObject } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { decodeText } from '../../core/model/encoding.js';
import { getErrorMessage, tryParse, UsageError } from '../../core/model/errors.js';

const kinds = {
  private: { create: createPrivateKey, recipe: 'openssl genpkey -algorithm ed25519' },
  public: { create: createPublicKey, recipe: 'openssl pkey -pubout -in <private key>' },
};

export const readPrivateKey = (path: string): Promise<KeyObject> => readKey(path, 'private');
export const readPublicKey = (path: string): Promise<KeyObject> => readKey(path, 'public');

async function readKey(path: string, kind: keyof typeof kinds): Promise<KeyObject> {
  const { create, recipe } = kinds[kind];
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new UsageError(`Cannot read the ${kind} key (${getErrorMessage(error)}).`);
  });
  // OpenSSL's reasons, such as "unsupported", are of no help.
  const key = tryParse(() => create(decodeText(bytes).trim()));
  if (key?.asymmetricKeyType === 'ed25519') return key;
  throw new UsageError(
    `${path} is not an Ed25519 ${kind} key in PEM without a passphrase. Make one with: ${recipe}`,
  );
}
