import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { childEnvironment } from '../environment.ts';
import { sectionAbout } from '../lambda/publish/alert-section.ts';

const COMMAND = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const RECORDING = new URL('../../cli/demo/fleet/snapshots.json', import.meta.url);

const store = mkdtempSync(join(tmpdir(), 'demo-test-'));
let output: string;

beforeAll(() => {
  output = execFileSync(process.execPath, [COMMAND, 'demo', '--store', store], {
    env: childEnvironment({ PATH: '' }),
    encoding: 'utf8',
  });
});
afterAll(() => rmSync(store, { recursive: true, force: true }));

test('says that the fleet is a sample, then prints the alert as a mail', () => {
  expect(output).toMatch(/^This is a sample fleet/);
  expect(output).toMatch(/^Subject: \[eks-webhook-auditor\] 3 critical, 2 high, 1 medium\. payments: /m);
  expect(output).toContain('5 clusters: 4 audited, 1 unreachable.');
});

test.each([
  ['conversion-service-missing', /^CRITICAL .*is in namespace karpenter.*\n.*payments/],
  ['webhook-no-endpoints', /^HIGH .*scaled to zero.*\n.*storefront/],
  ['cluster-unreachable', /^HIGH .*endpoint is private.*\n.*data-lake/],
  ['stored-version-unserved', /^MEDIUM .*v1alpha1.*\n.*storefront/],
])('reports %s with its cause and its cluster', (rule, expected) => {
  expect(sectionAbout(output, rule)).toMatch(expected);
});

test('stores a report in which the healthy clusters have no finding', () => {
  const location = /^Full report: (.*)$/m.exec(output)![1];
  expect(location.startsWith(store)).toBe(true);
  const { clusters } = JSON.parse(readFileSync(location, 'utf8'));
  expect(clusters.filter(({ findings }) => findings.length === 0)).toMatchObject([
    { name: 'search', status: 'audited' },
    { name: 'staging', status: 'audited' },
  ]);
});

test('the recording holds no local path, lab address or credential', () => {
  expect(readFileSync(RECORDING, 'utf8')).not.toMatch(
    /\/(tmp|home|root|Users)\/|\b127\.\d+\.\d+\.\d+|k8s-aws-v1|PRIVATE KEY/,
  );
});
