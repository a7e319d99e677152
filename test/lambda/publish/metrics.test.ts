import { kindOf } from '../../../lambda/evaluate/registry.ts';
import { EMPTY_LEDGER } from '../../../lambda/model/ledger.ts';
import { completionMetric, runMetrics } from '../../../lambda/publish/metrics.ts';
import { clusterResult, finding, runReport } from './build-report.ts';
import { readMetrics } from './read-metrics.ts';

const unreached = finding({ severity: 'high', audit: 'reach' });
const open = [
  { ...finding(), change: 'new' },
  { ...finding(), change: 'new', suppressed: 'Known.' },
  { ...finding({ severity: 'low', audit: 'stored-versions' }), change: 'unverified' },
  { ...unreached, change: 'unchanged' },
  { ...unreached, change: 'new' },
];
const report = runReport(
  [clusterResult('a', []), clusterResult('b', [], 'partial'), clusterResult('c', [], 'unreachable')],
  { scopeFindings: [unreached], ledger: { ...EMPTY_LEDGER, open } },
);

test('each line is an embedded metric document whose dimensions and values are all present', () => {
  const lines = [...runMetrics(report, kindOf), completionMetric('fleet')];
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

test('counts what is open, checked or not, and suppressed findings apart', () => {
  expect(readMetrics(runMetrics(report, kindOf).join('\n'))).toMatchObject({
    'Findings Severity=critical': 1,
    'Findings Severity=high': 2,
    'Findings Severity=low': 1,
    'Findings Audit=webhook': 1,
    'Findings Audit=stored-versions': 1,
    'Findings Audit=reach': 2,
    NewCriticalFindings: 1,
    SuppressedFindings: 1,
    ClustersAudited: 1,
    ClustersPartial: 1,
    ClustersUnreachable: 1,
    ScopesUnreachable: 1,
  });
});

test('an empty fleet sends the same series, as zeros', () => {
  const series = Object.keys(readMetrics(runMetrics(report, kindOf).join('\n')));
  expect(readMetrics(runMetrics(runReport([]), kindOf).join('\n'))).toEqual(
    Object.fromEntries(series.map((name) => [name, 0])),
  );
});

test('completion is a metric of its own, so that a run whose alerts failed does not send it', () => {
  expect(readMetrics(runMetrics(report, kindOf).join('\n'))).not.toHaveProperty('RunCompleted');
  expect(readMetrics(completionMetric('fleet'))).toEqual({ RunCompleted: 1 });
});

test('what was not audited counts towards its alarm unless it is suppressed', () => {
  const missed = [
    { ...finding({ rule: 'cluster-unreachable' }), change: 'new' },
    { ...finding({ rule: 'account-unreachable' }), change: 'unchanged' },
    { ...finding({ rule: 'region-unreachable' }), change: 'new', suppressed: 'Denied by policy.' },
    { ...finding({ rule: 'cluster-partial' }), change: 'new' },
  ];
  const lines = runMetrics(runReport([], { ledger: { ...EMPTY_LEDGER, open: missed } }), kindOf);
  expect(readMetrics(lines.join('\n'))).toMatchObject({ NotAudited: 2 });
});
