import { configSchema } from '../../../lambda/config/config.ts';
import { alertFor } from '../../../lambda/publish/alert.ts';
import type { Finding } from '../../../lambda/rules/finding.ts';
import { clusterResult, finding, runReport } from './build-report.ts';

const SNS_MAX_MESSAGE_BYTES = 256 * 1024;
const LOCATION = 's3://evidence/runs/run/report.json';

const alertOn = (findings: Finding[], config = {}) =>
  alertFor(runReport([clusterResult('prod', findings)]), configSchema.parse(config), LOCATION);

const many = (count: number, fields: (index: number) => Partial<Finding>) =>
  Array.from({ length: count }, (_, index) =>
    finding({ resource: { kind: 'Hook', name: `${'検証'.repeat(20)}-${index}` }, ...fields(index) }),
  );

test('stays silent below the threshold, which the configuration can lower', () => {
  const findings = [finding({ severity: 'low' })];
  expect(alertOn(findings)).toBeUndefined();
  expect(alertOn(findings, { alertAt: 'low' })?.body).toMatch(/^1 low\./);
});

describe('the subject', () => {
  test('names the cluster with the worst finding', () => {
    const report = runReport([
      clusterResult('dev', [finding({ severity: 'medium', cause: 'Another cause.' })]),
      clusterResult('prod', [finding()]),
    ]);
    expect(alertFor(report, configSchema.parse({ name: 'fleet' }), LOCATION)?.subject).toBe(
      '[fleet] 1 critical, 1 medium. prod: Service policy/webhook does not exist.',
    );
  });

  test.each([
    ['long', 'x'.repeat(500)],
    ['multi-byte', '検証🙂'.repeat(100)],
    ['multi-line', 'one\r\ntwo\u0007\tthree'],
  ])('is one ASCII line of under 100 characters for a %s summary', (_kind, summary) => {
    expect(alertOn([finding({ summary })])?.subject).toMatch(/^[ -~]{1,99}$/);
  });
});

describe('the body', () => {
  test.each([
    ['a cause each', (index: number) => ({ cause: `原因🙂 ${index}` })],
    ['one cause', () => ({})],
  ])('fits what it can of 5,000 findings with %s, and counts the rest', (_causes, fields) => {
    const { body } = alertOn(many(5000, fields))!;
    const shown = body.match(/Hook 検証/g)?.length ?? 0;
    const leftOut = Number(/(\d+) more findings did not fit/.exec(body)?.[1]);
    expect(Buffer.byteLength(body)).toBeLessThanOrEqual(SNS_MAX_MESSAGE_BYTES);
    expect(shown).toBeGreaterThan(100);
    expect(shown + leftOut).toBe(5000);
    expect(body.endsWith(LOCATION)).toBe(true);
  });

  test('keeps a critical finding that comes after thousands of lesser ones', () => {
    const lesser = many(5000, (index) => ({ severity: 'medium', cause: `Cause ${index}` }));
    const { body } = alertOn([...lesser, finding({ cause: 'The one that matters.' })])!;
    expect(body.split('\n\n')[1]).toMatch(/^CRITICAL +The one that matters/);
  });

  test('counts a finding that is too large by itself, and still shows the next', () => {
    const huge = finding({ evidence: [{ field: 'error', value: '検'.repeat(100_000) }] });
    const { body } = alertOn([huge, finding({ severity: 'high', cause: 'A small one.' })])!;
    expect(body).toContain('1 more finding did not fit');
    expect(body).toContain('A small one.');
  });

  test('can be encoded for SNS when a cluster sends half a surrogate pair', () => {
    const { body } = alertOn([finding({ evidence: [{ field: 'error', value: 'cut \ud83d here' }] })])!;
    expect(() => encodeURIComponent(body)).not.toThrow();
  });
});
