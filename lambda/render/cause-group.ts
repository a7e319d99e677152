import { groupBy, unique, type NonEmpty } from '../lists.ts';
import { worstFirst, type Finding, type Fix, type Severity } from '../model/finding.ts';
import type { Cluster } from '../model/snapshot/cluster.ts';
import { inWords, oneLine, printable } from '../text.ts';
import { contextNote, fixInContext, type KubeTarget } from './context.ts';
import { fixBlocks, textsOf, type Steps } from './fix-blocks.ts';
import { few, labelled } from './layout.ts';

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

/** One line that names the findings' add-ons and releases, or none. */
export function productLine(findings: Pick<Finding, 'product'>[]): string[] {
  const names = findings.flatMap(({ product }) =>
    product ? `${product.name} ${product.release ?? ''}`.trim() : [],
  );
  return names.length > 0 ? [inWords(unique(names))] : [];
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
  const [{ finding: worst }] = group;
  const distinct = (field: 'impact' | 'rule'): string[] =>
    unique(group.map(({ finding }) => finding[field])).map(oneLine);
  const evidence = unique(worst.evidence.map(({ field, value }) => oneLine(`${field}: ${value}`)));
  const fixes = fixesOf(group);

  return [
    `${badge(worst.severity)}  ${oneLine(worst.cause)}`,
    ...labelled('Where', whereLines(group)),
    ...labelled('Add-on', productLine(group.map(({ finding }) => finding)).map(oneLine)),
    ...labelled('Impact', few(distinct('impact'), MOST_VARIANTS)),
    ...labelled('Seen', few(evidence, MOST_EVIDENCE)),
    ...fixes.flatMap(({ clusters, steps }) => fixLines(steps, fixes.length > 1 ? clusters : [])),
    ...labelled('Rule', [distinct('rule').join(', ')]),
  ].join('\n');
}

/** How a sighting differs from the worst of its group, as in " (high, worsened)". */
export function remarksOn({ finding: { severity }, label }: Sighting, [worst]: NonEmpty<Sighting>): string {
  const remarks = [severity !== worst.finding.severity && severity, label].filter(Boolean).join(', ');
  return remarks && ` (${remarks})`;
}

function whereLines(group: NonEmpty<Sighting>): string[] {
  return groupBy(group, ({ cluster }) => cluster?.id ?? '').flatMap((sightings) => {
    const [{ cluster }] = sightings;
    const resources = sightings
      .filter(({ finding, label }) => !cluster || finding.resource.kind !== 'Cluster' || label !== undefined)
      .map((each) =>
        oneLine(`${each.finding.resource.kind} ${each.finding.resource.name}${remarksOn(each, group)}`),
      );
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
