import { groupBy, unique } from '../../lambda/lists.ts';
import type { ClusterResult, Gap } from '../../lambda/model/result.ts';
import { contextNoteFor, groupByCause, renderGroup } from '../../lambda/render/cause-group.ts';
import type { KubeTarget } from '../../lambda/render/context.ts';
import { severityCounts, statusInWords } from '../../lambda/render/summary.ts';
import { inWords, oneLine } from '../../lambda/text.ts';
import { severityBadge } from './terminal.ts';

/** Without a `target`, as for a recording, commands name the cluster's id. */
export function renderCluster(result: ClusterResult, target?: KubeTarget): string {
  const { id, status, kubernetesVersion, findings, coverage } = result;
  const gaps = status === 'unreachable' ? [] : coverage.gaps;
  const sightings = findings.map((finding) => ({ finding, target: target ?? { context: id } }));
  return [
    oneLine(
      `${id}${kubernetesVersion === undefined ? '' : ` (Kubernetes ${kubernetesVersion})`}: ${statusInWords(result)}`,
    ),
    ...groupByCause(sightings).map((group) => renderGroup(group, severityBadge)),
    ...(target ? [] : contextNoteFor(sightings)),
    ...renderGaps(
      'Checks that did not run',
      gaps.filter((gap) => gap.status === 'not-run'),
      () => true,
    ),
    ...renderGaps(
      'Not tested',
      gaps.filter((gap) => gap.status === 'not-tested'),
      // Without its rules, it would seem to take the finding back.
      ({ resource }) => findings.some((finding) => finding.resource.name === resource?.name),
    ),
    ...renderApiServers(coverage),
    findings.length > 0
      ? `Findings: ${severityCounts(findings)}.`
      : `No findings${gaps.length > 0 ? ' in what could be checked' : ''}.`,
  ].join('\n\n');
}

function renderApiServers({ apiServers }: ClusterResult['coverage']): string[] {
  if (!apiServers) return [];
  const { read, missed, advertised = 0 } = apiServers;
  const known = Math.max(advertised, read.length + missed.length);
  if (known === 1) return [];
  return [
    oneLine(`Read the counters of ${read.length} of ${known} API servers, started at ${inWords(read, 6)}.`),
  ];
}

function renderGaps(heading: string, gaps: Gap[], needsRules: (gap: Gap) => boolean): string[] {
  if (gaps.length === 0) return [];
  const lines = groupBy(gaps, ({ reason }) => reason).flatMap((same) => {
    const resources = unique(same.flatMap(({ resource }) => resource?.name ?? []));
    const line = `  ${oneLine(`${same[0].reason}${resources.length > 0 ? `: ${inWords(resources, 6)}` : ''}`)}`;
    return same.some(needsRules)
      ? [line, `    ${unique(same.flatMap(({ rules }) => rules)).join(', ')}`]
      : [line];
  });
  return [[`${heading}:`, ...lines].join('\n')];
}
