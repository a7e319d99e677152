import type { Digest, RunInfo } from '../../../model/digest.ts';
import { oneLine, truncate } from '../../../text.ts';
import { fit } from '../../layout/fit.ts';
import { headline } from '../../layout/headline.ts';
import { outlineOf } from '../../layout/outline.ts';
import { PLAIN_TEXT } from '../../layout/plain-text.ts';
import { sendable } from '../../layout/sendable.ts';
import type { Channel } from '../channel.ts';
import { SNS_TOPIC } from '../sns.ts';
import { testDigest } from '../test-digest.ts';

const SNS_MAX_SUBJECT_LENGTH = 99;
const SNS_MAX_MESSAGE_BYTES = 262_144;
const SEPARATOR = '\n\n';

export const email: Channel = {
  ...SNS_TOPIC,
  render: renderEmail,
  testMessage: testDigest,
  caveat: {
    outcome: 'accepted',
    text: 'SNS mails only the addresses that have confirmed their subscription.',
  },
};

export function renderEmail(digest: Digest, run: RunInfo): { subject: string; body: string } {
  const { summary, warnings, sections, notes, signature } = outlineOf(digest, run, PLAIN_TEXT);
  const bodyOf = (parts: string[], leftOut: number): string =>
    sendable(
      [
        summary,
        ...warnings.map((warning) => `WARNING  ${warning}`),
        ...parts,
        [...notes(leftOut), signature].join('\n'),
      ].join(SEPARATOR),
    );
  const room = SNS_MAX_MESSAGE_BYTES - Buffer.byteLength(bodyOf([], Number.MAX_SAFE_INTEGER));
  const { parts, leftOut } = fit(sections, room, (part) => Buffer.byteLength(part + SEPARATOR));
  return { subject: subjectLine(`[${run.fleet}] ${headline(digest)}`), body: bodyOf(parts, leftOut) };
}

/** ASCII, so that its length in characters is its length in bytes. */
function subjectLine(text: string): string {
  return truncate(oneLine(text).replace(/[^ -~]/gu, '?'), SNS_MAX_SUBJECT_LENGTH - 2).replace('…', '...');
}
