import { serve } from '../daemon/serve.js';
import type { CommandContext } from './definitions.js';

export async function run(context: CommandContext<'serve'>): Promise<void> {
  // Being told to end is no failure, at whatever stage of starting it comes.
  await serve(context).catch((error: unknown) => {
    if (!context.signal.aborted) throw error;
  });
  context.log.info('Stopped');
}
