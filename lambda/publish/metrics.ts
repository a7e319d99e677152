import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { groupBy } from '../lists.ts';
import { AUDITS, isAtLeast, SEVERITIES, type FaultKind, type Severity } from '../model/finding.ts';
import type { Tracked } from '../model/ledger.ts';
import { METRIC_NAMESPACE, type MetricName } from '../model/metric-names.ts';
import type { RunReport } from '../model/run-report.ts';

/**
 * A run in CloudWatch's embedded metric format. Findings are those that are open, so a cluster that
 * cannot be reached does not make the count fall. Zeros are sent too.
 */
export function runMetrics(
  { fleet, clusters, scopeFindings, ledger }: RunReport,
  kindOf: (rule: string) => FaultKind | undefined,
): string[] {
  const open = ledger.open.filter(({ suppressed }) => suppressed === undefined);
  const withStatus = (status: string): number =>
    clusters.filter((cluster) => cluster.status === status && !cluster.logOnly).length;
  return [
    ...SEVERITIES.map((Severity) =>
      metricLine(
        fleet,
        { Findings: open.filter(({ severity }) => severity === Severity).length },
        { Severity },
      ),
    ),
    ...AUDITS.map((Audit) =>
      metricLine(fleet, { Findings: open.filter(({ audit }) => audit === Audit).length }, { Audit }),
    ),
    metricLine(fleet, {
      NewCriticalFindings: open.filter(isNewlyCritical).length,
      SuppressedFindings: ledger.open.length - open.length,
      ClustersAudited: withStatus('audited'),
      ClustersPartial: withStatus('partial'),
      ClustersUnreachable: withStatus('unreachable'),
      ClustersLogOnly: clusters.filter(({ logOnly }) => logOnly).length,
      ScopesUnreachable: scopeFindings.length,
      // Unlike the two above, this leaves out what is suppressed, so that an alarm can rest on it.
      NotAudited: open.filter(({ rule }) => kindOf(rule) === 'not-audited').length,
    }),
  ];
}

/** No count of the fleet. Only what no later run would count, since to them it is not new. */
export function recheckMetrics({ fleet, clusters, ledger }: RunReport): string[] {
  const rechecked = new Set(clusters.map(({ id }) => id));
  const found = ledger.open.filter(
    (each) => rechecked.has(each.place.cluster ?? '') && isNewlyCritical(each),
  );
  return found.length > 0 ? [metricLine(fleet, { NewCriticalFindings: found.length })] : [];
}

function isNewlyCritical({ severity, change, suppressed }: Tracked): boolean {
  return severity === 'critical' && suppressed === undefined && (change === 'new' || change === 'worsened');
}

/** Two for each cluster, and each is billed. Only findings that alert are counted. */
export function clusterMetrics({ fleet, clusters, ledger }: RunReport, alertAt: Severity): string[] {
  const alerting = ledger.open.filter(
    ({ suppressed, severity }) => suppressed === undefined && isAtLeast(severity, alertAt),
  );
  const counts = new Map(
    groupBy(alerting, ({ place }) => place.cluster ?? '').map((same) => [same[0].place.cluster, same.length]),
  );
  return clusters.map(({ id, account = '', region = '', name, status }) =>
    metricLine(
      fleet,
      { Findings: counts.get(id) ?? 0, ClustersAudited: Number(status === 'audited') },
      { Cluster: `${account}/${region}/${name}` },
    ),
  );
}

export function completionMetric(fleet: string): string {
  return metricLine(fleet, { RunCompleted: 1 });
}

function metricLine(
  fleet: string,
  counts: Partial<Record<MetricName, number>>,
  dimensions: Record<string, string> = {},
): string {
  const metrics = new Metrics({
    namespace: METRIC_NAMESPACE,
    serviceName: fleet,
    defaultDimensions: dimensions,
  });
  for (const [name, count] of Object.entries(counts)) metrics.addMetric(name, MetricUnit.Count, count);
  return JSON.stringify(metrics.serializeMetrics());
}
