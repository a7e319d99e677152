import { chunk, groupBy, unique, type NonEmpty } from '../../../lists.ts';
import { clusterLabel, fixesOf, productLine, remarksOn, type Sighting } from '../../../render/cause-group.ts';
import type { Steps } from '../../../render/fix-blocks.ts';
import { few } from '../../../render/layout.ts';
import { counted, inWords } from '../../../text.ts';
import { TOOL_NAME } from '../../../version.ts';
import { codeBlocks, escape, prose } from './markup.ts';

const MOST_VARIANTS = 2;
const CLUSTERS_PER_LINE = 10;
/** Half a message, which leaves room to name every cluster that has the fault. */
const MAX_BYTES_OF_FIXES = 6_000;
const SEE_THE_PAGE = `See the page that "${TOOL_NAME} report" writes.`;

/** One cause as lines of markup. Evidence is left to the full report. */
export function causeLines(group: NonEmpty<Sighting>): string[] {
  const [{ finding: worst }] = group;
  const impacts = unique(group.map(({ finding }) => finding.impact));
  return [
    `*${worst.severity.toUpperCase()}*  ${prose(worst.cause)}`,
    ...whereLines(group),
    ...productLine(group.map(({ finding }) => finding)).map((line) => `*Add-on*  ${prose(line)}`),
    ...few(
      impacts.map((impact) => `*Impact*  ${prose(impact)}`),
      MOST_VARIANTS,
    ),
    ...fixLines(group),
    `*Rule*  ${prose(unique(group.map(({ finding }) => finding.rule)).join(', '))}`,
  ];
}

/** Clusters with the same broken resources are listed together, which is what lets a whole fleet fit. */
function whereLines(group: NonEmpty<Sighting>): string[] {
  const resourceOf = (sighting: Sighting): string => {
    const { kind, name } = sighting.finding.resource;
    const what = sighting.cluster && kind === 'Cluster' ? 'The cluster' : `${kind} ${name}`;
    return what + remarksOn(sighting, group);
  };
  return alike(group, (sightings) => sightings.map(resourceOf)).flatMap(({ clusters, lines }) => [
    ...clusters.map((some, index) => `${index === 0 ? '*Where*  ' : ''}${prose(some)}`),
    ...lines.filter((line) => line !== 'The cluster').map((line) => `• ${prose(line)}`),
  ]);
}

function fixLines(group: Sighting[]): string[] {
  const fixes = fixesOf(group);
  const lines: string[] = [];
  for (const [index, { clusters, steps }] of fixes.entries()) {
    const heading = fixes.length > 1 ? `*Fix* in ${prose(inWords(clusters, CLUSTERS_PER_LINE))}` : '*Fix*';
    const block = [heading, ...(stepLines(steps) ?? [`It cannot be shown here exactly. ${SEE_THE_PAGE}`])];
    if (index > 0 && Buffer.byteLength([...lines, ...block].join('\n')) > MAX_BYTES_OF_FIXES)
      return [
        ...lines,
        `${counted(fixes.length - index, 'more fix', 'more fixes')} did not fit. ${SEE_THE_PAGE}`,
      ];
    lines.push(...block);
  }
  return lines;
}

/** All or nothing: the commands are meant to be run in order, and not without their warnings. */
function stepLines({ commands, advice, verify, lasting }: Steps): string[] | undefined {
  const parts = [
    codeBlocks(commands),
    exactly(commands.length > 0 ? ['*Note*'] : [], advice),
    exactly(['*Verify*'], verify),
    exactly(['*Lasting*'], lasting),
  ];
  return parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

/** A text may hold a command, so it is set as code if prose would change it. */
function exactly(label: string[], texts: string[]): string[] | undefined {
  if (texts.every((text) => prose(text) === escape(text)))
    return texts.map((text) => [...label, prose(text)].join('  '));
  const code = codeBlocks(texts);
  return code && [...label, ...code];
}

/** Groups the clusters for which `linesOf` gives the same. Each item of `clusters` names several. */
function alike(
  group: Sighting[],
  linesOf: (ofOneCluster: Sighting[]) => string[],
): { clusters: string[]; lines: string[] }[] {
  const each = groupBy(group, ({ cluster }) => cluster?.id ?? '').map((sightings) => ({
    cluster: sightings[0].cluster,
    lines: unique(linesOf(sightings)),
  }));
  return groupBy(each, ({ lines }) => JSON.stringify(lines)).map((same) => ({
    clusters: chunk(
      same.flatMap(({ cluster }) => (cluster ? clusterLabel(cluster) : [])),
      CLUSTERS_PER_LINE,
    ).map((labels) => labels.join(', ')),
    lines: same[0].lines,
  }));
}
