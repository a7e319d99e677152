import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import { groupBy } from '../lists.ts';
import { AUDITS, isAtLeast, SEVERITIES, type FaultKind, type Severity } from '../model/finding.ts';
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
  const isNews = (change: string): boolean => change === 'new' || change === 'worsened';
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
      NewCriticalFindings: open.filter(({ severity, change }) => severity === 'critical' && isNews(change))
        .length,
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
