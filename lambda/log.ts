const LEVELS = ['info', 'warn', 'error', 'silent'] as const;

type Level = (typeof LEVELS)[number];
type Log = (message: string, fields?: object) => void;

export interface Logger {
  info: Log;
  warn: Log;
  error: Log;
  /** A logger that adds these fields to every line. */
  child: (fields: object) => Logger;
}

/** JSON lines on standard error. A logging library would be a tenth of each function's start-up. */
export function createLogger(lowest: Level = 'info', bound: object = {}): Logger {
  const at =
    (level: Level): Log =>
    (message, fields) => {
      if (LEVELS.indexOf(level) < LEVELS.indexOf(lowest)) return;
      const line = { level, time: new Date().toISOString(), ...bound, ...fields, message };
      process.stderr.write(`${JSON.stringify(line)}\n`);
    };
  return {
    info: at('info'),
    warn: at('warn'),
    error: at('error'),
    child: (fields) => createLogger(lowest, { ...bound, ...fields }),
  };
}
