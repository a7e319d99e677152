import { unique } from '../../lambda/lists.ts';
import { clusterLabel, groupByCause, renderGroup } from '../../lambda/render/cause-group.ts';
import { severityCounts } from '../../lambda/render/summary.ts';
import { oneLine } from '../../lambda/text.ts';
import type { PreflightReport } from './readiness.ts';
import { READINESS_ORDER } from './render-text.ts';

/** For a pull request's comment. */
export function renderMarkdown({ clusters, notes }: PreflightReport): string {
  const sorted = READINESS_ORDER.flatMap((readiness) =>
    clusters.filter((cluster) => cluster.readiness === readiness),
  );
  const introduced = sorted.flatMap((cluster) => cluster.findings.map((finding) => ({ finding, cluster })));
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
    `## Preflight: ${sorted[0]?.readiness ?? 'unknown'}`,
    ...notes.map((note) => `> ${plain(note)}`),
    [
      '| Cluster | Verdict | The change would bring |',
      '| --- | --- | --- |',
      ...sorted.map(
        (cluster) =>
          `| ${plain(clusterLabel(cluster))} | ${cluster.readiness} | ${severityCounts(cluster.findings) || 'nothing'} |`,
      ),
    ].join('\n'),
    ...groupByCause(introduced).flatMap((group) => [
      `### ${group[0].finding.severity}: ${plain(group[0].finding.summary)}`,
      fenced(renderGroup(group)),
    ]),
    ...list(
      'No longer in the manifests',
      sorted.flatMap((cluster) =>
        cluster.leftovers.map(
          ({ resource, fate, why }) =>
            `${cluster.name}: ${resource.name} ${fate === 'leaks' ? 'will leak' : 'will be pruned'}. ${why}`,
        ),
      ),
    ),
    ...list(
      'There already, so not counted',
      sorted.flatMap((cluster) =>
        cluster.existing.map(
          ({ severity, resource, summary }) => `${cluster.name}: ${severity}: ${resource.name}: ${summary}`,
        ),
      ),
    ),
  ].join('\n\n');
}

/** A word joiner after `@` keeps a name from mentioning anyone. */
function plain(text: string): string {
  return oneLine(text)
    .replace(/[\\`*_[\]<>|#&!~$]/g, '\\$&')
    .replace(/@|:(?=\/\/)/g, '$&\u2060');
}

/** The fence is longer than any run of backticks inside it. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}text\n${text}\n${fence}`;
}
