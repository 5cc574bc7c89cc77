import type { FollowedWaivers } from '../../decide/waivers/waiver-file.js';
import type { Context } from '../session/context.js';

export async function followWaivers(
  { options, log, signal }: Context,
  onChange: () => void,
): Promise<FollowedWaivers | undefined> {
  const waivers =
    options.waivers === undefined
      ? undefined
      : await (
          await import('../../decide/waivers/waiver-file.js')
        ).followWaiverFile(options.waivers, { signal, log, onChange });
  // Heard even with nothing to reread, because an unheard SIGHUP ends the process.
  process.on('SIGHUP', () => void waivers?.reload());
  return waivers;
}
