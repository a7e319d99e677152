import { groupBy, unique, type NonEmpty } from '../lists.ts';
import { worstFirst, type Finding, type Severity } from '../rules/finding.ts';
import type { Cluster } from '../snapshot/cluster.ts';
import { inWords, oneLine, printable } from '../text.ts';

const MOST_EVIDENCE = 6;
const MOST_VARIANTS = 3;

export interface Sighting {
  finding: Finding;
  /** Shown beside the resource, as in "worsened". */
  label?: string;
  /** Absent for an account or region, and where a report is about one cluster. */
  cluster?: Pick<Cluster, 'id' | 'name' | 'account' | 'region'>;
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

/** One cause as plain text. Commands are never wrapped, so that they can be copied. */
export function renderGroup(
  group: NonEmpty<Sighting>,
  badge = (severity: Severity): string => severity.toUpperCase(),
): string {
  const findings = group.map(({ finding }) => finding);
  const [{ finding: worst }] = group;
  const distinct = (text: (finding: Finding) => string | undefined): string[] =>
    unique(findings.flatMap((finding) => text(finding) ?? [])).map(oneLine);
  const variants = (text: (finding: Finding) => string | undefined): string[] =>
    few(distinct(text), MOST_VARIANTS);
  const evidence = unique(worst.evidence.map(({ field, value }) => oneLine(`${field}: ${value}`)));
  const commands = commandLines(group);

  return [
    `${badge(worst.severity)}  ${oneLine(worst.cause)}`,
    ...labelled('Where', whereLines(group)),
    ...labelled(
      'Impact',
      variants(({ impact }) => impact),
    ),
    ...labelled('Seen', few(evidence, MOST_EVIDENCE)),
    ...labelled('Fix', commands),
    ...labelled(
      commands.length > 0 ? 'Note' : 'Fix',
      variants(({ fix }) => fix.advice),
    ),
    ...labelled(
      'Verify',
      variants(({ fix }) => fix.verify),
    ),
    ...labelled(
      'Lasting',
      variants(({ fix }) => fix.lasting),
    ),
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

/** Clusters that need the same commands get them once. */
function commandLines(group: Sighting[]): string[] {
  const scripts = byCluster(group).map((sightings) => ({
    cluster: sightings[0].cluster,
    commands: unique(sightings.flatMap(({ finding }) => finding.fix.commands)).map(printable),
  }));
  const variants = groupBy(scripts, ({ commands }) => commands.join('\n'));
  return variants.flatMap((same) => {
    const [{ commands }] = same;
    if (variants.length === 1 || commands.length === 0) return commands;
    const clusters = same.flatMap(({ cluster }) => (cluster ? clusterLabel(cluster) : []));
    return [oneLine(`# in ${inWords(clusters, Infinity)}`), ...commands];
  });
}

function labelled(label: string, lines: string[]): string[] {
  return lines.map((line, index) => `  ${(index === 0 ? label : '').padEnd(8)} ${line}`);
}
