import { stripColour } from './strip-colour.ts';
import { timeOf, type LogTime } from './timestamp.ts';

/** A longer message is cut here, so that a box that never closes cannot make memory grow. */
const LONGEST_JOINED = 64 * 1024;
/** The widths at which Terraform, terminals and mail clients wrap. */
const WRAP = { narrowest: 60, widest: 120 };

/** What `kubectl logs --prefix`, stern and mail put first. A pod's name must not pass for part of the message. */
const SOURCE_PREFIX =
  /^(?:> ?){1,9}|^\[pod\/[^\]]+\] |^(?:[a-z0-9][a-z0-9.-]* ){2,3}(?=\{|\d{4}[-/]\d\d[-/]\d\d[T ][\d:]{8}(?!Z is|Z$)|[IWEF]\d{4} |\d\.\d+e\+|(?:time|ts|level)=)|^(?:[a-z0-9-]+ )?[a-z0-9.-]+-[b-df-hj-np-tv-z2-9]{5} [a-z0-9-]+ /;
/** CI systems put a time before it. */
const BOX = /^(?:\d{4}-\S+ )?([│╷╵])/;
/** Where in the module it happened. A resource's name is no part of the error. */
const TERRAFORM_PLACE = /^(?:with \S+,$|on \S+ line \d+|\d+: (?:resource|data|module) )/;
const FRESH_START = /^(?:\{|Error\b|error:|Warning\b|Normal\b|\$ )/;
/** Go joins clauses with colons, so without one these begin something new. */
const NEW_CLAUSE =
  /^(?:(?!Kind=|Common\b|Name\b|PEM\b|SANs\b|TLS\b|CR\b)[A-Z[]|(?:failed|unable) to (?!verify|parse|load)|error (?!from|occurred|on )|(?:cannot|could not|dial|http:|rpc|level=)\W)/;

export interface LogRecord {
  text: string;
  time: LogTime | undefined;
}

interface OpenRecord extends LogRecord {
  lastLine: string;
  isBoxed: boolean;
}

/** Joins the lines of a wrapped message. `add` says whether the line held any text. Call `flush` at the end. */
export function recordJoiner(
  emit: (record: LogRecord) => void,
  startsAMessage: (text: string) => boolean,
): { add: (line: string) => boolean; flush: () => void } {
  let open: OpenRecord | undefined;
  const flush = (): void => {
    if (open) emit(open);
    open = undefined;
  };

  function continues({ text: soFar, time, lastLine, isBoxed }: OpenRecord, next: OpenRecord): boolean {
    if (isBoxed !== next.isBoxed || soFar.length > LONGEST_JOINED) return false;
    if (isBoxed) return !/^(?:Error|Warning): /.test(next.text);
    // A line with a time, or in JSON, is whole as it is.
    if (time || next.time || soFar.startsWith('{') || FRESH_START.test(next.text)) return false;
    if (next.text === lastLine) return false;
    if (lastLine.endsWith(':') || next.text.startsWith('* ')) return true;
    return wasWrapped(lastLine, next.text) && !NEW_CLAUSE.test(next.text) && !startsAMessage(next.text);
  }

  return {
    flush,
    add(line) {
      // Chat and wiki pages turn spaces into no-break ones.
      const plain = stripColour(line).replaceAll('\u00a0', ' ').trim();
      const whole = plain.replace(SOURCE_PREFIX, '');
      const [frame = '', edge] = BOX.exec(whole) ?? [];
      const text = whole.slice(frame.length).trim();
      if (edge === '╷' || edge === '╵') flush();
      if (text === '' || TERRAFORM_PLACE.test(text)) return plain !== '';

      const next = { text, time: timeOf(whole), lastLine: text, isBoxed: edge !== undefined };
      if (open && continues(open, next)) {
        open.text += ` ${text}`;
        open.lastLine = text;
      } else {
        flush();
        open = next;
      }
      return true;
    },
  };
}

/** A line is wrapped only where the next word does not fit, and is never too wide unless it is one word. */
function wasWrapped(line: string, next: string): boolean {
  const fits = (text: string): boolean => text.length <= WRAP.widest || !text.includes(' ');
  const [word = ''] = next.split(' ', 1);
  return fits(line) && fits(next) && line.length + 1 + word.length > WRAP.narrowest;
}
