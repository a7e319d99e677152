import { destination, pino, stdTimeFunctions, type Logger } from 'pino';

export type { Logger };

const STDERR = 2;

/** JSON lines on standard error, written at once because Lambda may freeze the process after a return. */
export function createLogger(level = 'info'): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      messageKey: 'message',
      formatters: { level: (label) => ({ level: label }) },
    },
    destination({ fd: STDERR, sync: true }),
  );
}
