import type { Report } from '../../lambda/evidence/report/model.ts';
import { groupBy } from '../../lambda/lists.ts';
import { counted, oneLine } from '../../lambda/text.ts';

const ORDER = ['resolved', 'replaced', 'retired', 'new', 'worsened', 'unchanged', 'unverified', 'changed'];

/** A run's changes as a table, one line for each rule on each cluster. */
export function renderDrift({ clusters, findings, configurationChanges }: Report): string {
  const nameOf = (id: string | undefined): string =>
    clusters.find((cluster) => cluster.id === id)?.name ?? '';
  const rows = [
    ...groupBy(findings, ({ status, change, place, rule }) =>
      [status, change, place.cluster, rule].join(),
    ).map((same) => {
      const [{ status, change, place, severity, rule }] = same;
      const resources = same.length > 1 ? ` (${counted(same.length, 'resource')})` : '';
      return { what: change ?? status, cluster: nameOf(place.cluster), severity, text: rule + resources };
    }),
    ...configurationChanges.map(({ cluster, resource, change, detail }) => ({
      what: 'changed',
      cluster: nameOf(cluster),
      severity: '-',
      text: `${resource.name}: ${change} ${detail}`,
    })),
  ];
  return rows
    .sort((a, b) => ORDER.indexOf(a.what) - ORDER.indexOf(b.what))
    .map(
      ({ what, cluster, severity, text }) =>
        `  ${what.padEnd(11)}${oneLine(cluster).padEnd(12)}${severity.padEnd(10)}${oneLine(text)}`,
    )
    .join('\n');
}
