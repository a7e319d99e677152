import { SEVERITIES, type Severity } from '../model/finding.ts';
import type { Closed } from '../model/ledger.ts';
import type { ClusterResult } from '../model/result.ts';
import { counted } from '../text.ts';

export const LOG_ONLY = 'watched by log alone';
export const ENDINGS = ['resolved', 'replaced', 'retired', 'no longer seen'] as const;

export type Ending = (typeof ENDINGS)[number];

export function endingOf({ outcome, noLongerSeen }: Pick<Closed, 'outcome' | 'noLongerSeen'>): Ending {
  return noLongerSeen ? 'no longer seen' : outcome;
}

export function statusInWords({ status, logOnly }: { status: string; logOnly?: true }): string {
  return logOnly ? LOG_ONLY : status;
}

/** As in "3 critical, 1 high". */
export function severityCounts(findings: readonly { severity: Severity }[]): string {
  return tally(
    SEVERITIES,
    findings.map(({ severity }) => severity),
  );
}

/** As in "4 clusters: 3 audited, 1 unreachable." */
export function fleetSummary(clusters: readonly Pick<ClusterResult, 'status' | 'logOnly'>[]): string {
  if (clusters.length === 0) return 'No cluster was found.';
  return `${counted(clusters.length, 'cluster')}: ${tally(
    ['audited', 'partial', LOG_ONLY, 'unreachable'],
    clusters.map(statusInWords),
  )}.`;
}

export function tally(order: readonly string[], values: readonly string[]): string {
  return order
    .map((name) => ({ name, count: values.filter((value) => value === name).length }))
    .filter(({ count }) => count > 0)
    .map(({ name, count }) => `${count} ${name}`)
    .join(', ');
}
