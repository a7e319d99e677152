import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import type { RunReport } from '../evidence/run-report.ts';
import { AUDITS, SEVERITIES } from '../rules/finding.ts';
import { METRIC_NAMESPACE } from './metric-names.ts';

/** The run in CloudWatch's embedded metric format. Zeros are sent too, so that silence means a missed run. */
export function metricLines({ clusters, scopeFindings }: RunReport, fleetName: string): string[] {
  const findings = [...scopeFindings, ...clusters.flatMap((cluster) => cluster.findings)];
  const withStatus = (status: string): number =>
    clusters.filter((cluster) => cluster.status === status).length;
  const line = (counts: Record<string, number>, dimensions: Record<string, string> = {}): string => {
    const metrics = new Metrics({
      namespace: METRIC_NAMESPACE,
      serviceName: fleetName,
      defaultDimensions: dimensions,
    });
    for (const [name, count] of Object.entries(counts)) metrics.addMetric(name, MetricUnit.Count, count);
    return JSON.stringify(metrics.serializeMetrics());
  };
  return [
    ...SEVERITIES.map((Severity) =>
      line({ Findings: findings.filter(({ severity }) => severity === Severity).length }, { Severity }),
    ),
    ...AUDITS.map((Audit) =>
      line({ Findings: findings.filter(({ audit }) => audit === Audit).length }, { Audit }),
    ),
    line({
      ClustersAudited: withStatus('audited'),
      ClustersPartial: withStatus('partial'),
      ClustersUnreachable: withStatus('unreachable'),
      ScopesUnreachable: scopeFindings.length,
      RunCompleted: 1,
    }),
  ];
}
