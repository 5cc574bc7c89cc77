import type { Unconfirmed } from '../../core/model/kubelet.js';
import { oneLine } from '../../core/model/text.js';
import { settingPaths, type KubeletReply } from '../../decide/verdicts/kubelet/settings.js';
import { cap } from '../redact/evidence.js';
import { redact } from '../redact/redact.js';
import type { JsonObject } from './json-scanner.js';
import { textOf } from './read-entry.js';

const paths = settingPaths.map((path) => ({ path, keys: path.toLowerCase().split('.') }));
export const replyKeys = ['kubeletconfig', 'kubeletconfig_error', ...paths.flatMap(({ keys }) => keys)];

const errors: readonly Unconfirmed[] = ['refused', 'unreachable'];

/** Reads a kubelet's reply to `/configz`, or what the scan pod prints in its place. Else undefined. */
export function replyIn({
  kubeletconfig: config,
  kubeletconfig_error: error,
}: JsonObject): KubeletReply | undefined {
  if (config === undefined)
    return error === undefined ? undefined : (errors.find((each) => each === error) ?? 'unreadable');
  const settings = Object.fromEntries(
    paths.flatMap(({ path, keys }) => {
      const value = keys.reduce<unknown>(
        (parent, key) => (parent as JsonObject | null | undefined)?.[key],
        config,
      );
      const text = cap(textOf(value), 2000).replaceAll('\n', ',');
      return text === '' ? [] : [[path, redact(oneLine(text))]];
    }),
  );
  // A kubelet always prints these. Without them, what else is left out would pass for zero.
  return 'authentication.anonymous.enabled' in settings || 'authorization.mode' in settings
    ? settings
    : 'unreadable';
}

/** Finds the reply that belongs to the latest run of the node target, in output that may hold many of both. */
export class Replies {
  #leads?: boolean;
  #before?: KubeletReply;
  #after?: KubeletReply;

  add(reply: KubeletReply): void {
    this.#leads ??= true;
    this.#after = reply;
  }

  addRun(): void {
    this.#leads ??= false;
    this.#before = this.#after;
    this.#after = undefined;
  }

  /** Where replies follow their runs, the one before is an earlier run's, and must not mend this one's FAIL. */
  get latest(): KubeletReply | undefined {
    return this.#leads ? (this.#before ?? this.#after) : this.#after;
  }
}
