import { configSchema } from '../../../lambda/config/config.ts';
import { requireKnownRules } from '../../../lambda/job/severities.ts';
import { coversCluster, coversFinding } from '../../../lambda/compare/routes.ts';
import { unreachableSnapshot } from '../../../lambda/model/snapshot/snapshot.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { buildSnapshot } from '../evaluate/build-snapshot.ts';
import { atHour, stagedJob, withFaults } from './staged-job.ts';

const { path } = scratchFolder();
const RULE = 'webhook-leaked';
const { namespace } = buildSnapshot().validating.value[0].webhooks[0].clientConfig.service;
const team = (filters) => ({ name: 'team', topicArn: 'arn:aws:sns:us-east-1:111111111111:team', ...filters });
/** The default route gets one, and the team may get another. */
const isTeamNotified = ({ mails }) => mails.length === 2;

test.each([
  [{ namespaces: [namespace] }, true],
  [{ namespaces: ['istio-system'] }, false],
  [{ rules: ['webhook-*'] }, true],
  [{ rules: ['conversion-*'], namespaces: [namespace] }, false],
  [{ products: ['Istio'] }, false],
])('a route with %j is notified: %s', async (filters, expected) => {
  expect(isTeamNotified(await stagedJob(path, { routes: [team(filters)] }).run(0, withFaults('a')))).toBe(
    expected,
  );
});

test('an unreachable cluster is not sent to a route by namespace', async () => {
  const snapshot = unreachableSnapshot(
    { id: 'prod', name: 'prod' },
    { reason: 'not-audited', error: 'no' },
    atHour(0),
  );
  const { mails } = await stagedJob(path, { routes: [team({ namespaces: ['*'] })] }).run(0, snapshot);
  expect(mails).toHaveLength(1);
});

test('a route that is narrowed still gets the end of what it knew', async () => {
  const staged = stagedJob(path, { routes: [team({})] });
  await staged.run(0, withFaults('a'));
  staged.job.config.routes[0].namespaces = ['elsewhere'];
  expect((await staged.run(1, withFaults('a'))).mails).toEqual([]);
  expect(isTeamNotified(await staged.run(2, buildSnapshot()))).toBe(true);
});

test('tags take lists, and products ignore case', () => {
  const [route] = configSchema.parse({
    routes: [team({ tags: { env: ['prod', 1] }, products: ['istio'] })],
  }).routes;
  expect(['prod', '1', 'dev'].map((env) => coversCluster(route, { tags: { env } }))).toEqual([
    true,
    true,
    false,
  ]);
  expect(coversFinding(route, { rule: RULE, owner: { product: 'Istio' } })).toBe(true);
});

test('an overridden severity decides the alert, and is in the evidence beside the default', async () => {
  const { report, mails } = await stagedJob(path, { severities: { [RULE]: 'low' } }).run(0, withFaults('a'));
  expect(mails).toEqual([]);
  expect(report.clusters[0].findings.find(({ rule }) => rule === RULE)).toMatchObject({
    severity: 'low',
    defaultSeverity: 'critical',
  });
  expect(report.ledger.open.find(({ rule }) => rule === RULE).severity).toBe('low');
});

test.each([{ severities: { 'webhook-typo': 'low' } }, { routes: [team({ rules: ['webhook-typo'] })] }])(
  'refuses %j',
  (settings) => {
    expect(() => requireKnownRules(configSchema.parse(settings), 'f')).toThrow(
      '"webhook-typo" names no rule',
    );
  },
);
