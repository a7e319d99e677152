import { unique } from '../../lambda/lists.ts';
import { clusterLabel, contextNoteFor, groupByCause, renderGroup } from '../../lambda/render/cause-group.ts';
import type { KubeTarget } from '../../lambda/render/context.ts';
import { severityCounts } from '../../lambda/render/summary.ts';
import { oneLine } from '../../lambda/text.ts';
import { isFault } from '../preflight/predict.ts';
import { VERDICT_ORDER, verdictOf, type PreflightReport } from '../preflight/readiness.ts';

/** For a pull request's comment. */
export function renderMarkdown({ clusters, notes, readiness }: PreflightReport, target?: KubeTarget): string {
  const sorted = VERDICT_ORDER.flatMap((verdict) =>
    clusters.filter((cluster) => verdictOf(cluster) === verdict),
  );
  const introduced = sorted.flatMap((cluster) =>
    cluster.findings.map((finding) => ({ finding, cluster, target })),
  );
  const list = (heading: string, items: string[]): string[] =>
    items.length > 0
      ? [
          `### ${heading}`,
          unique(items)
            .map((item) => `- ${plain(item)}`)
            .join('\n'),
        ]
      : [];

  return [
    `## Preflight: ${verdictOf({ readiness, isConcerned: clusters.some((cluster) => cluster.isConcerned) })}`,
    ...notes.map((note) => `> ${plain(note)}`),
    [
      '| Cluster | Verdict | The change would bring |',
      '| --- | --- | --- |',
      ...sorted.map(
        (cluster) =>
          `| ${plain(clusterLabel(cluster))} | ${verdictOf(cluster)} | ${severityCounts(cluster.findings.filter(isFault)) || (cluster.readiness === 'unknown' ? 'not known' : 'nothing')} |`,
      ),
    ].join('\n'),
    ...groupByCause(introduced).flatMap((group) => [
      `### ${isFault(group[0].finding) ? `Predicted, ${group[0].finding.severity}` : 'Could not be checked'}: ${plain(group[0].finding.summary)}`,
      fenced(renderGroup(group)),
    ]),
    ...(target ? [] : contextNoteFor(introduced).map(plain)),
    ...list(
      'No longer in the manifests',
      sorted.flatMap((cluster) =>
        cluster.leftovers.map(
          ({ resource, fate, why }) =>
            `${clusterLabel(cluster)}: ${resource.kind} ${resource.name} ${fate === 'leaks' ? 'will leak' : 'will be pruned'}. ${why}`,
        ),
      ),
    ),
    ...list(
      'There already, so not counted',
      sorted.flatMap((cluster) =>
        cluster.existing.map(
          ({ severity, resource, summary }) =>
            `${clusterLabel(cluster)}: ${severity}: ${resource.name}: ${summary}`,
        ),
      ),
    ),
  ].join('\n\n');
}

/** A word joiner keeps a name from becoming a mention or a link. */
function plain(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>|#&!~$]/g, '\\$&')
    .replace(/@|:(?=\/\/)|\bwww(?=\.)/gi, '$&\u2060');
}

/** The fence is longer than any run of backticks inside it. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}
