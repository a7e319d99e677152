import { groupBy, unique, type NonEmpty } from '../lists.ts';
import { worstFirst, type Finding, type Fix, type Severity } from '../model/finding.ts';
import type { Cluster } from '../model/snapshot/cluster.ts';
import { inWords, oneLine, printable } from '../text.ts';
import { contextNote, fixInContext, type KubeTarget } from './context.ts';
import { fixBlocks, textsOf, type Steps } from './fix-blocks.ts';

const MOST_EVIDENCE = 6;
const MOST_VARIANTS = 3;

export interface Sighting {
  finding: Finding;
  /** Shown beside the resource, as in "worsened". */
  label?: string;
  /** Absent for an account or region, and where a report is about one cluster. */
  cluster?: Pick<Cluster, 'id' | 'name' | 'account' | 'region'>;
  /** What its commands name, if that is not the id of `cluster`. */
  target?: KubeTarget;
}

/** Worst first, with the findings that share a cause together, whichever cluster they are in. */
export function groupByCause<Item extends Sighting>(sightings: readonly Item[]): NonEmpty<Item>[] {
  return groupBy(
    sightings.toSorted((a, b) => worstFirst(a.finding, b.finding)),
    ({ finding }) => finding.cause,
  );
}

export function clusterLabel({ name, account, region }: NonNullable<Sighting['cluster']>): string {
  return account === undefined ? name : `${name} (${account}, ${region ?? ''})`;
}

/** The fixes of one cause, each with the labels of the clusters that it is for. */
export function fixesOf(group: Sighting[]): { clusters: string[]; steps: Steps }[] {
  const named = group.map((sighting) => ({ cluster: sighting.cluster, fix: shownFix(sighting) }));
  return fixBlocks(named, ({ cluster }) => cluster?.id ?? '').map(({ items, steps }) => ({
    clusters: unique(items.flatMap(({ cluster }) => (cluster ? clusterLabel(cluster) : []))),
    steps,
  }));
}

export function contextNoteFor(sightings: readonly Sighting[]): string[] {
  return contextNote(sightings.flatMap((sighting) => textsOf(shownFix(sighting))));
}

function shownFix({ finding, cluster, target }: Sighting): Fix {
  return fixInContext(finding.fix, target ?? (cluster && { context: cluster.id }));
}

/** One cause as plain text. Commands are never wrapped, so that they can be copied. */
export function renderGroup(
  group: NonEmpty<Sighting>,
  badge = (severity: Severity): string => severity.toUpperCase(),
): string {
  const findings = group.map(({ finding }) => finding);
  const [{ finding: worst }] = group;
  const distinct = (text: (finding: Finding) => string | undefined): string[] =>
    unique(findings.flatMap((finding) => text(finding) ?? [])).map(oneLine);
  const evidence = unique(worst.evidence.map(({ field, value }) => oneLine(`${field}: ${value}`)));
  const fixes = fixesOf(group);

  return [
    `${badge(worst.severity)}  ${oneLine(worst.cause)}`,
    ...labelled('Where', whereLines(group)),
    ...labelled(
      'Impact',
      few(
        distinct(({ impact }) => impact),
        MOST_VARIANTS,
      ),
    ),
    ...labelled('Seen', few(evidence, MOST_EVIDENCE)),
    ...fixes.flatMap(({ clusters, steps }) => fixLines(steps, fixes.length > 1 ? clusters : [])),
    ...labelled('Rule', [distinct(({ rule }) => rule).join(', ')]),
  ].join('\n');
}

function few(lines: string[], most: number): string[] {
  return lines.length > most
    ? [...lines.slice(0, most), `(and ${lines.length - most} more like this)`]
    : lines;
}

function byCluster(group: Sighting[]): NonEmpty<Sighting>[] {
  return groupBy(group, ({ cluster }) => cluster?.id ?? '');
}

function whereLines(group: NonEmpty<Sighting>): string[] {
  const worstSeverity = group[0].finding.severity;
  return byCluster(group).flatMap((sightings) => {
    const [{ cluster }] = sightings;
    const resources = sightings
      .filter(({ finding, label }) => !cluster || finding.resource.kind !== 'Cluster' || label !== undefined)
      .map(({ finding: { resource, severity }, label }) => {
        const remarks = [severity === worstSeverity ? undefined : severity, label].filter(Boolean).join(', ');
        return oneLine(`${resource.kind} ${resource.name}${remarks && ` (${remarks})`}`);
      });
    return cluster
      ? [oneLine(clusterLabel(cluster)), ...resources.map((resource) => `  ${resource}`)]
      : resources;
  });
}

function fixLines({ commands, advice, verify, lasting }: Steps, clusters: string[]): string[] {
  const heading = clusters.length > 0 ? [oneLine(`# in ${inWords(clusters, Infinity)}`)] : [];
  const [fix, notes] =
    commands.length > 0 ? [commands.map(printable), advice.map(oneLine)] : [advice.map(oneLine), []];
  return [
    ...labelled('Fix', [...heading, ...fix]),
    ...labelled('Note', notes),
    ...labelled('Verify', verify.map(oneLine)),
    ...labelled('Lasting', lasting.map(oneLine)),
  ];
}

function labelled(label: string, lines: string[]): string[] {
  return lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(8)} ${line}`);
}
