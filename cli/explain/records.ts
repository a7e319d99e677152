import { stripColour } from '../strip-colour.ts';
import { timeOf, type LogTime } from './timestamp.ts';

/** Terraform wraps an error over a dozen lines at most; a stack trace after it adds nothing. */
const MOST_CONTINUATIONS = 12;

/** What `kubectl logs --prefix` and stern put first. A pod's name must not pass for part of the message. */
const SOURCE_PREFIX =
  /^\[pod\/[^\]]+\] |^(?:[a-z0-9][a-z0-9.-]* ){2,3}(?=\{|\d{4}[-/]\d\d|[IWEF]\d{4} |(?:time|ts|level)=)/;
const BOX = /^\s*[│|] ?/;
/** How a message begins when it has no time to show that it does. */
const FRESH_START = /^(\{|Error\b|error\b|Warning\b|Normal\b|http: |Internal error|[╷╵]|\$ )/;

export interface LogRecord {
  text: string;
  time: LogTime | undefined;
}

/** Joins the lines of a message that Terraform or a mail client has wrapped. Call `flush` at the end. */
export function recordJoiner(
  emit: (record: LogRecord) => void,
  startsAMessage: (text: string) => boolean,
): { add: (line: string) => void; flush: () => void } {
  let open: (LogRecord & { continuations: number }) | undefined;
  const flush = (): void => {
    if (open) emit(open);
    open = undefined;
  };
  return {
    flush,
    add(line) {
      const text = stripColour(line).replace(SOURCE_PREFIX, '').replace(BOX, '').trim();
      if (text === '') return;
      const time = timeOf(text);
      // A line with a time, or in JSON, is whole as it is.
      const isWrappable =
        open !== undefined &&
        !open.time &&
        !open.text.startsWith('{') &&
        open.continuations < MOST_CONTINUATIONS;
      if (
        open &&
        isWrappable &&
        !time &&
        !FRESH_START.test(text) &&
        !(startsAMessage(text) && startsAMessage(open.text))
      ) {
        open.text += ` ${text}`;
        open.continuations++;
        return;
      }
      flush();
      open = { text, time, continuations: 0 };
    },
  };
}
