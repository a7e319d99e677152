import type { Block } from '../../../model/slack-payload.ts';
import { oneLine, printable, truncate } from '../../../text.ts';
import { sendable } from '../../layout/sendable.ts';

/** Slack counts characters. Bytes are never fewer, however it counts them. */
const SLACK_MAX_SECTION_BYTES = 3_000;
/** Leaves room for a label before it. */
const MAX_PROSE_BYTES = SLACK_MAX_SECTION_BYTES - 100;
const FENCE = '```';
/** Emphasis, an emoji (but not a time), a mention or an address. */
const LOOKS_LIKE_MARKUP = /[*~@]|\b_|_\b|:(?!\d\d:)[\w+-]+:|:\/\//;

/** Every mention and link starts with `<`. Slack shows the entities as the characters. */
export function escape(text: string): string {
  return sendable(text).replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** One line of text that stays text. Markup has no escape, so a word that looks like it is set as code. */
export function prose(text: string, maxBytes = MAX_PROSE_BYTES): string {
  const line = oneLine(text);
  // Cut before it is marked up, so that no entity or backtick is left open.
  for (let length = Math.min(line.length, maxBytes); ; length = Math.floor(length * 0.8)) {
    const markup = escape(truncate(line, length))
      .replaceAll('`', '\\u0060')
      .split(' ')
      .map((word) => (LOOKS_LIKE_MARKUP.test(word) ? `\`${word}\`` : word))
      .join(' ');
    if (Buffer.byteLength(markup) <= maxBytes) return markup;
  }
}

/** Code blocks, split only between commands. Undefined if any command cannot be shown exactly as it is. */
export function codeBlocks(commands: string[]): string[] | undefined {
  const fenced = (code: string): string => `${FENCE}\n${code}\n${FENCE}`;
  const room = SLACK_MAX_SECTION_BYTES - fenced('').length;
  const escaped = commands.map((command) => escape(printable(command)));
  if (escaped.some((command) => command.includes(FENCE) || Buffer.byteLength(command) > room))
    return undefined;
  return packed(escaped, room).map(fenced);
}

/** Packs finished markup into sections. A code block is one item, so it is never split. */
export function sections(items: string[]): Block[] {
  return packed(items, SLACK_MAX_SECTION_BYTES).map((text) => ({
    type: 'section',
    // Without verbatim, Slack turns addresses and channel names into links.
    text: { type: 'mrkdwn', text, verbatim: true },
  }));
}

function packed(items: string[], room: number): string[] {
  const packs: string[][] = [];
  let used = Infinity;
  for (const item of items) {
    const bytes = Buffer.byteLength(item);
    if (used + bytes > room) {
      packs.push([]);
      used = 0;
    }
    packs.at(-1)?.push(item);
    used += bytes + 1;
  }
  return packs.map((pack) => pack.join('\n'));
}
