import { groupBy, type NonEmpty } from '../lists.ts';
import { clusterLabel, groupByCause, renderGroup } from '../render/cause-group.ts';
import { durationInWords } from '../render/duration.ts';
import { fleetSummary } from '../render/summary.ts';
import { worstFirst } from '../rules/finding.ts';
import { counted, oneLine, truncate } from '../text.ts';
import { changeCounts, headline, type Digest, type Raised, type RunInfo } from './digest.ts';

const SNS_MAX_SUBJECT_LENGTH = 99;
const SNS_MAX_MESSAGE_BYTES = 262_144;
const ROOM_FOR_HEAD_AND_FOOT_BYTES = 16_384;
const MOST_NOTES = 10;
const MAX_NOTE_LENGTH = 450;
const SEPARATOR = '\n\n';

const NEWS_LABELS = {
  new: undefined,
  worsened: 'worsened',
  unsuppressed: 'no longer suppressed',
  weakened: undefined,
};
const CLOSED_HEADINGS = {
  resolved: 'RESOLVED',
  replaced: 'REPLACED by another finding on the same resource',
  retired: 'RETIRED, because the cluster or account has left the fleet',
};

/** A part of the mail that can be cut to its first `shown` findings. */
interface Section {
  size: number;
  render: (shown: number) => string;
}

export function renderEmail(digest: Digest, run: RunInfo): { subject: string; body: string } {
  const sections: string[] = [];
  let room = SNS_MAX_MESSAGE_BYTES - ROOM_FOR_HEAD_AND_FOOT_BYTES;
  let leftOut = 0;
  for (const section of sectionsOf(digest)) {
    const { text, shown } = fitted(section, room);
    leftOut += section.size - shown;
    if (shown === 0) continue;
    sections.push(text);
    room -= Buffer.byteLength(text + SEPARATOR);
  }

  const unlisted =
    digest.isReminder || digest.stillOpen.length === 0
      ? ''
      : ` Still open from earlier runs: ${digest.stillOpen.length}.`;
  const notes = run.footnotes.slice(0, MOST_NOTES).map((note) => truncate(oneLine(note), MAX_NOTE_LENGTH));
  const body = [
    `${changeCounts(digest)}. ${fleetSummary(digest.clusters)}${unlisted}`,
    ...run.warnings.map((warning) => `WARNING  ${oneLine(warning)}`),
    ...sections,
    [
      ...(leftOut > 0 ? [`${counted(leftOut, 'more finding')} did not fit in this message.`] : []),
      ...notes,
      `Run of ${run.startedAt}. Full report: ${run.reportLocation}`,
    ].join('\n'),
  ].join(SEPARATOR);
  // The SDK throws on half a surrogate pair, which would cost the whole alert.
  return {
    subject: subjectLine(`[${run.fleet}] ${headline(digest)}`),
    body: body.replace(/\p{Surrogate}/gu, '\ufffd'),
  };
}

function sectionsOf({ raised, closed, stillOpen, isReminder }: Digest): Section[] {
  return [
    ...groupByCause(raised).map(causeSection),
    ...groupBy(closed, ({ outcome }) => outcome).map((same) =>
      listSection(
        CLOSED_HEADINGS[same[0].outcome],
        same,
        ({ firstSeen, closedAt }) =>
          `open for ${durationInWords(Date.parse(closedAt) - Date.parse(firstSeen))}`,
      ),
    ),
    listSection(
      'STILL OPEN',
      isReminder ? stillOpen : [],
      ({ firstSeen, change }) =>
        `since ${firstSeen}${change === 'unverified' ? ', could not be checked' : ''}`,
    ),
  ];
}

function causeSection([first, ...rest]: NonEmpty<Raised>): Section {
  const labelled = (raised: Raised): Raised & { label?: string } => ({
    ...raised,
    label: NEWS_LABELS[raised.news],
  });
  return {
    size: rest.length + 1,
    render: (shown) => renderGroup([labelled(first), ...rest.slice(0, shown - 1).map(labelled)]),
  };
}

function listSection<Item extends Digest['closed' | 'stillOpen'][number]>(
  heading: string,
  items: Item[],
  remark: (item: Item) => string,
): Section {
  const sorted = items.toSorted(worstFirst);
  const line = (item: Item): string => {
    const where = [
      item.cluster && clusterLabel(item.cluster),
      item.resource.kind === 'Cluster' ? '' : `${item.resource.kind} ${item.resource.name}`,
    ];
    return `    ${oneLine(`${where.filter(Boolean).join(': ')} (${remark(item)})`)}`;
  };
  const render = (shown: number): string =>
    [
      heading,
      ...groupBy(sorted.slice(0, shown), ({ severity, summary }) => `${severity} ${summary}`).flatMap(
        (same) => [`  ${same[0].severity}: ${oneLine(same[0].summary)}`, ...same.map(line)],
      ),
    ].join('\n');
  return { size: items.length, render };
}

/** Halves a section until it fits, so that a fault on the whole fleet is shortened and not dropped. */
function fitted({ size, render }: Section, room: number): { text: string; shown: number } {
  for (let shown = size; shown > 0; shown = Math.floor(shown / 2)) {
    const text = render(shown);
    if (Buffer.byteLength(text + SEPARATOR) <= room) return { text, shown };
  }
  return { text: '', shown: 0 };
}

/** ASCII, so that its length in characters is its length in bytes. */
export function subjectLine(text: string): string {
  return truncate(oneLine(text).replace(/[^ -~]/g, '?'), SNS_MAX_SUBJECT_LENGTH - 2).replace('…', '...');
}
