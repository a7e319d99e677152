import { clusterLabel, contextNoteFor, groupByCause, renderGroup } from '../../lambda/render/cause-group.ts';
import type { KubeTarget } from '../../lambda/render/context.ts';
import { tally } from '../../lambda/render/summary.ts';
import { counted, inWords, oneLine } from '../../lambda/text.ts';
import { isFault } from '../preflight/predict.ts';
import { VERDICT_ORDER, verdictOf, type PreflightReport } from '../preflight/readiness.ts';
import { severityBadge } from './terminal.ts';

export function renderText({ clusters, notes }: PreflightReport, target?: KubeTarget): string {
  const isFleet = clusters.length > 1;
  const prefix = (cluster: (typeof clusters)[number]): string =>
    isFleet ? `${clusterLabel(cluster)}: ` : '';
  const sightings = clusters.flatMap((cluster) =>
    cluster.findings.map((finding) => ({
      finding,
      cluster: isFleet ? cluster : undefined,
      target: target ?? { context: cluster.id },
    })),
  );
  const causes = (heading: string, items: typeof sightings): string[] =>
    items.length > 0
      ? [heading, ...groupByCause(items).map((group) => renderGroup(group, severityBadge))]
      : [];
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [[heading, ...lines.map((line) => `  ${oneLine(line)}`)].join('\n')] : [];

  return [
    ...notes.map((note) => `Note: ${oneLine(note)}`),
    ...causes(
      'If these manifests were applied, this is how things would stand:',
      sightings.filter(({ finding }) => isFault(finding)),
    ),
    ...causes(
      'Could not be checked:',
      sightings.filter(({ finding }) => !isFault(finding)),
    ),
    ...(target ? [] : contextNoteFor(sightings)),
    ...section(
      'No longer in the manifests:',
      clusters.flatMap((cluster) =>
        cluster.leftovers.map(
          ({ resource, fate, why }) =>
            `${prefix(cluster)}${resource.kind} ${resource.name} ${fate === 'leaks' ? 'will leak' : 'will be pruned'}. ${why}`,
        ),
      ),
    ),
    ...section(
      'There already, so not counted:',
      clusters.flatMap((cluster) =>
        cluster.existing.map(
          ({ severity, resource, summary }) => `${prefix(cluster)}${severity}: ${resource.name}: ${summary}`,
        ),
      ),
    ),
    [
      ...VERDICT_ORDER.flatMap((verdict) => {
        const names = clusters.filter((cluster) => verdictOf(cluster) === verdict).map(clusterLabel);
        return names.length > 0 ? oneLine(`${verdict.toUpperCase()}: ${inWords(names, Infinity)}`) : [];
      }),
      ...(isFleet
        ? [`${counted(clusters.length, 'cluster')}: ${tally(VERDICT_ORDER, clusters.map(verdictOf))}.`]
        : []),
    ].join('\n'),
  ].join('\n\n');
}
