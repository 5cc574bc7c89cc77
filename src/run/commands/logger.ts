import { destination, pino, stdTimeFunctions, type Logger, type LoggerOptions } from 'pino';
import type { Options } from '../../core/config/options.js';

export async function createLogger({ logLevel, logFormat }: Options): Promise<Logger> {
  const settings: LoggerOptions = {
    level: logLevel,
    base: undefined,
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  };
  if ((logFormat ?? (process.stderr.isTTY ? 'pretty' : 'json')) === 'json') {
    return pino(settings, destination({ fd: process.stderr.fd, sync: true }));
  }
  const { build } = await import('pino-pretty');
  const colorize = process.stderr.isTTY && process.stderr.hasColors();
  return pino(settings, build({ destination: process.stderr.fd, sync: true, singleLine: true, colorize }));
}
