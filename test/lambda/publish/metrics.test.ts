import { metricLines } from '../../../lambda/publish/metrics.ts';
import { clusterResult, finding, runReport } from './build-report.ts';
import { readMetrics } from './read-metrics.ts';

const unreached = finding({ severity: 'high', audit: 'reach' });
const report = runReport(
  [
    clusterResult('a', [finding(), finding({ severity: 'low', audit: 'stored-versions' })]),
    clusterResult('b', [], 'partial'),
    clusterResult('c', [unreached], 'unreachable'),
  ],
  [unreached],
);

test('each line is an embedded metric document whose dimensions and values are all present', () => {
  const lines = metricLines(report, 'fleet');
  expect(lines).not.toHaveLength(0);
  for (const line of lines) {
    const { _aws, ...members } = JSON.parse(line);
    expect(line).not.toContain('\n');
    expect(Math.abs(_aws.Timestamp - Date.now())).toBeLessThan(60_000);
    expect(_aws.CloudWatchMetrics).toHaveLength(1);
    const [{ Namespace, Dimensions, Metrics }] = _aws.CloudWatchMetrics;
    expect(Namespace).toBe('EksWebhookAuditor');
    expect(Dimensions).toEqual([expect.arrayContaining(['service'])]);
    expect(members.service).toBe('fleet');
    for (const name of Dimensions.flat()) expect(members[name]).toMatch(/\S/);
    for (const { Name, Unit } of Metrics) expect([typeof members[Name], Unit]).toEqual(['number', 'Count']);
  }
});

test('counts findings of every severity, including those on accounts and regions', () => {
  expect(readMetrics(metricLines(report, 'fleet').join('\n'))).toMatchObject({
    'Findings Severity=critical': 1,
    'Findings Severity=high': 2,
    'Findings Severity=low': 1,
    'Findings Audit=webhook': 1,
    'Findings Audit=stored-versions': 1,
    'Findings Audit=reach': 2,
    ClustersAudited: 1,
    ClustersPartial: 1,
    ClustersUnreachable: 1,
    ScopesUnreachable: 1,
  });
});

test('an empty fleet sends the same series, as zeros', () => {
  const series = Object.keys(readMetrics(metricLines(report, 'fleet').join('\n')));
  expect(readMetrics(metricLines(runReport([]), 'fleet').join('\n'))).toEqual({
    ...Object.fromEntries(series.map((name) => [name, 0])),
    RunCompleted: 1,
  });
});
