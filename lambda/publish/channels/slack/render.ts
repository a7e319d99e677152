import type { Digest, RunInfo } from '../../../model/digest.ts';
import type { Block, SlackPayload } from '../../../model/slack-payload.ts';
import { oneLine } from '../../../text.ts';
import { fit } from '../../layout/fit.ts';
import { changeCounts, worstOf } from '../../layout/headline.ts';
import { outlineOf, type Form } from '../../layout/outline.ts';
import { causeLines } from './cause.ts';
import { codeBlocks, escape, prose, sections } from './markup.ts';

const SLACK_MAX_BLOCKS = 50;
/** Far under the 40,000 that Slack documents: users of its API report msg_blocks_too_long from about 13,000. */
const SLACK_MAX_PAYLOAD_BYTES = 12_000;
/** Each block is charged at least this, so that what fits the bytes also fits the count. */
const MIN_BYTES_PER_BLOCK = SLACK_MAX_PAYLOAD_BYTES / SLACK_MAX_BLOCKS;
const MAX_NOTE_BYTES = 700;
const DIVIDER: Block = { type: 'divider' };

const BLOCK_KIT: Form<Block[]> = {
  maxTextLength: 600,
  mostNotes: 2,
  cause: (group, omitted, silence) => part([...causeLines(group), ...silenceLines(silence)], omitted),
  list: (heading, entries, omitted) =>
    part(
      [
        `*${heading}*`,
        ...entries.flatMap(({ title, places }) => [
          prose(title),
          ...places.map((place) => `• ${prose(place)}`),
        ]),
      ],
      omitted,
    ),
};

export function renderSlack(digest: Digest, run: RunInfo): SlackPayload {
  const outline = outlineOf(digest, run, BLOCK_KIT);
  const where = worstOf(digest)?.where;
  const text = escape(
    oneLine(
      `[${run.fleet}] ${changeCounts(digest)}${where ? `: ${where}` : ''}. Full report: ${run.reportLocation}`,
    ),
  );
  const head = sections([
    `*${prose(run.fleet)}*  ${prose(outline.summary)}`,
    ...outline.warnings.map((warning) => `*WARNING*  ${prose(warning, MAX_NOTE_BYTES)}`),
  ]);
  const foot = (leftOut: number): Block[] => [
    DIVIDER,
    ...sections([
      ...outline.notes(leftOut).map((note) => prose(note, MAX_NOTE_BYTES)),
      run.reportUrl === undefined
        ? prose(outline.signature)
        : `${prose(`Run of ${run.startedAt}.`)} <${escape(run.reportUrl)}|Full report>`,
    ]),
  ];
  const room =
    SLACK_MAX_PAYLOAD_BYTES -
    bytesOf({ text, blocks: [] }) -
    costOf([...head, ...foot(Number.MAX_SAFE_INTEGER)]);
  const { parts, leftOut } = fit(outline.sections, room, costOf);
  return { text, blocks: [...head, ...parts.flat(), ...foot(leftOut)] };
}

function silenceLines(commands: string[]): string[] {
  const code = codeBlocks(commands) ?? [];
  return code.length > 0 ? ['*Silence*', ...code] : [];
}

function part(lines: string[], omitted: number): Block[] {
  return [
    DIVIDER,
    ...sections([...lines, ...(omitted > 0 ? [`(and ${omitted} more in the full report)`] : [])]),
  ];
}

function costOf(blocks: Block[]): number {
  return Math.max(bytesOf(blocks), blocks.length * MIN_BYTES_PER_BLOCK);
}

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
