import { SEVERITIES, type Severity } from '../model/finding.ts';
import type { ClusterResult } from '../model/result.ts';
import { counted } from '../text.ts';

/** As in "3 critical, 1 high". */
export function severityCounts(findings: readonly { severity: Severity }[]): string {
  return tally(
    SEVERITIES,
    findings.map(({ severity }) => severity),
  );
}

/** As in "4 clusters: 3 audited, 1 unreachable." */
export function fleetSummary(clusters: readonly Pick<ClusterResult, 'status'>[]): string {
  if (clusters.length === 0) return 'No cluster was found.';
  return `${counted(clusters.length, 'cluster')}: ${tally(
    ['audited', 'partial', 'unreachable'],
    clusters.map(({ status }) => status),
  )}.`;
}

export function tally(order: readonly string[], values: readonly string[]): string {
  return order
    .map((name) => ({ name, count: values.filter((value) => value === name).length }))
    .filter(({ count }) => count > 0)
    .map(({ name, count }) => `${count} ${name}`)
    .join(', ');
}
