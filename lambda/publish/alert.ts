import type { Config } from '../config/config.ts';
import type { RunReport } from '../evidence/run-report.ts';
import type { NonEmpty } from '../lists.ts';
import { groupByCause, renderGroup, type Sighting } from '../render/cause-group.ts';
import { fleetSummary, severityCounts } from '../render/summary.ts';
import { isAtLeast } from '../rules/finding.ts';
import { counted, oneLine, truncate } from '../text.ts';
import type { Message } from './message.ts';

const SNS_MAX_SUBJECT_LENGTH = 99;
const SNS_MAX_MESSAGE_BYTES = 262_144;
const ROOM_FOR_HEAD_AND_FOOT_BYTES = 4_096;
const SEPARATOR = '\n\n';

/** Undefined when nothing is severe enough to tell anyone. */
export function alertFor(report: RunReport, config: Config, reportLocation: string): Message | undefined {
  const sightings: Sighting[] = [
    ...report.scopeFindings.map((finding) => ({ finding })),
    ...report.clusters.flatMap((cluster) => cluster.findings.map((finding) => ({ cluster, finding }))),
  ].filter(({ finding }) => isAtLeast(finding.severity, config.alertAt));
  const groups = groupByCause(sightings);
  const worst = groups[0]?.[0];
  if (!worst) return undefined;

  const sections: string[] = [];
  let room = SNS_MAX_MESSAGE_BYTES - ROOM_FOR_HEAD_AND_FOOT_BYTES;
  let leftOut = 0;
  for (const group of groups) {
    const { section, shown } = fitted(group, room);
    leftOut += group.length - shown;
    if (section === undefined) continue;
    sections.push(section);
    room -= Buffer.byteLength(section + SEPARATOR);
  }
  const counts = severityCounts(sightings.map(({ finding }) => finding));
  const overflow = leftOut > 0 ? `${counted(leftOut, 'more finding')} did not fit in this message.\n` : '';
  const where = worst.cluster && worst.finding.resource.kind !== 'Cluster' ? `${worst.cluster.name}: ` : '';
  const body = [
    `${counts}. ${fleetSummary(report.clusters)}`,
    ...sections,
    `${overflow}Full report: ${reportLocation}`,
  ].join(SEPARATOR);
  return {
    subject: subjectLine(`[${config.name}] ${counts}. ${where}${worst.finding.summary}`),
    // The SDK throws on half a surrogate pair, which would cost the whole alert.
    body: body.replace(/\p{Surrogate}/gu, '\ufffd'),
  };
}

/** Halves a group until it fits, so that a fault on the whole fleet is shortened and not dropped. */
function fitted([first, ...rest]: NonEmpty<Sighting>, room: number): { section?: string; shown: number } {
  for (let shown = rest.length + 1; shown > 0; shown = Math.floor(shown / 2)) {
    const section = renderGroup([first, ...rest.slice(0, shown - 1)]);
    if (Buffer.byteLength(section + SEPARATOR) <= room) return { section, shown };
  }
  return { shown: 0 };
}

/** ASCII, so that its length in characters is its length in bytes. */
function subjectLine(text: string): string {
  return truncate(oneLine(text).replace(/[^ -~]/g, '?'), SNS_MAX_SUBJECT_LENGTH - 2).replace('…', '...');
}
