import { chunk, groupBy, unique, type NonEmpty } from '../../lists.ts';
import { clusterLabel, type Sighting } from '../../render/cause-group.ts';
import { codeBlocks, escape, prose } from './markup.ts';

const MOST_VARIANTS = 2;
const CLUSTERS_PER_LINE = 10;

/** One cause as lines of markup. Evidence and the lasting fix are left to the full report. */
export function causeLines(group: NonEmpty<Sighting>): string[] {
  const [{ finding: worst }] = group;
  const fix = fixLines(group);
  return [
    `*${worst.severity.toUpperCase()}*  ${prose(worst.cause)}`,
    ...whereLines(group),
    ...variants(
      group.map(({ finding }) => finding.impact),
      (impact) => [`*Impact*  ${prose(impact)}`],
    ),
    ...fix,
    ...variants(
      group.flatMap(({ finding }) => finding.fix.advice ?? []),
      (advice) => adviceLines(fix.length > 0 ? '*Note*' : '*Fix*', advice),
    ),
    `*Rule*  ${prose(unique(group.map(({ finding }) => finding.rule)).join(', '))}`,
  ];
}

function variants(texts: string[], linesOf: (text: string) => string[]): string[] {
  const distinct = unique(texts);
  const more = distinct.length - MOST_VARIANTS;
  return [
    ...distinct.slice(0, MOST_VARIANTS).flatMap(linesOf),
    ...(more > 0 ? [`(and ${more} more like this)`] : []),
  ];
}

/** Advice may hold a command, so it is set as code if prose would change it. */
function adviceLines(label: string, advice: string): string[] {
  const markup = prose(advice);
  return markup === escape(advice) ? [`${label}  ${markup}`] : [label, ...exactly([advice])];
}

function exactly(commands: string[]): string[] {
  return codeBlocks(commands) ?? ['It cannot be shown here exactly. See the full report.'];
}

/** Clusters with the same broken resources are listed together, which is what lets a whole fleet fit. */
function whereLines(group: NonEmpty<Sighting>): string[] {
  const resourceOf = ({ finding: { resource, severity }, cluster, label }: Sighting): string => {
    const remarks = [severity === group[0].finding.severity ? '' : severity, label]
      .filter(Boolean)
      .join(', ');
    const name = cluster && resource.kind === 'Cluster' ? 'The cluster' : `${resource.kind} ${resource.name}`;
    return `${name}${remarks && ` (${remarks})`}`;
  };
  return alike(group, (sightings) => sightings.map(resourceOf)).flatMap(({ clusters, lines }) => [
    ...clusters.map((some, index) => `${index === 0 ? '*Where*  ' : ''}${prose(some)}`),
    ...lines.filter((line) => line !== 'The cluster').map((line) => `• ${prose(line)}`),
  ]);
}

/** All of the commands or none, since they are meant to be run in order. */
function fixLines(group: Sighting[]): string[] {
  const scripts = alike(group, (sightings) => sightings.flatMap(({ finding }) => finding.fix.commands));
  return scripts.flatMap(({ clusters, lines }) => {
    if (lines.length === 0) return [];
    const heading = scripts.length === 1 ? ['*Fix*'] : clusters.map((some) => `*Fix* in ${prose(some)}`);
    return [...heading, ...exactly(lines)];
  });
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
