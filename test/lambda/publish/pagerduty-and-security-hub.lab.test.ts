import { randomUUID } from 'node:crypto';
import {
  CreateSecretCommand,
  DeleteSecretCommand,
  PutSecretValueCommand,
  SecretsManagerClient,
} from '@aws-sdk/client-secrets-manager';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { configSchema } from '../../../lambda/config/config.ts';
import { changeSilences } from '../../../lambda/job/silences.ts';
import { compose } from '../../../lambda/publish/compose.ts';
import { deliver } from '../../../lambda/publish/deliver.ts';
import { awsPublisher } from '../../../lambda/publish/registry.ts';
import { runCli } from '../../cli/run-cli.ts';
import { scratchFolder } from '../../cli/scratch-folder.ts';
import { jsonReply } from '../../lab/host/http.ts';
import { startAws, type Aws } from '../../lab/index.ts';
import { buildSnapshot } from '../evaluate/build-snapshot.ts';
import { atHour, contentsOf, stagedJob, withFaults } from '../job/staged-job.ts';
import { digest, fixedBy, raised, route, RUN, saying, times } from './build-digest.ts';
import { invalidEvent, startPagerDuty } from './pagerduty-server.ts';
import { startSecurityHub } from './security-hub-server.ts';

const { path, write } = scratchFolder();
const [BROKEN, HEALTHY] = [withFaults('billing'), buildSnapshot()];
const send = awsPublisher({}, 'us-east-1');
let aws: Aws;
beforeAll(async () => {
  aws = await startAws();
  Object.assign(process.env, aws.env);
});
afterAll(() => aws.stop());

/** A job whose mail is kept, and whose messages on `channel` are really sent. */
function jobWith(channel: string, settings: object) {
  const staged = stagedJob(path, { ...settings, eventsTopicArn: undefined });
  const keep = staged.job.publish;
  staged.job.publish = (to, messages) => (to.channel === channel ? send : keep)(to, messages);
  return staged;
}

async function testAlert(config: object) {
  const { stdout, stderr } = await runCli([
    'test-alert',
    '--config',
    write('auditor.yaml', JSON.stringify(config)),
  ]);
  return stdout + stderr;
}

describe('PagerDuty', () => {
  let pagerDuty: Awaited<ReturnType<typeof startPagerDuty>>;
  let secrets: SecretsManagerClient;
  let service: ReturnType<typeof pagerDuty.addService>;
  let SecretId: string;
  let staged: ReturnType<typeof jobWith>;
  beforeAll(async () => {
    pagerDuty = await startPagerDuty();
    secrets = new SecretsManagerClient(aws.clientConfig);
  });
  afterAll(() => pagerDuty.stop());

  const secretWith = async (SecretString: string) =>
    (await secrets.send(new CreateSecretCommand({ Name: randomUUID(), SecretString }))).Name!;
  const store = (SecretString: string) => secrets.send(new PutSecretValueCommand({ SecretId, SecretString }));
  const pagerWith = (pagerDutySecret: string) => [
    { name: 'pager', pagerDutySecret, pagerDutyUrl: pagerDuty.url },
  ];
  const reroute = (routes) => (staged.job.config.routes = configSchema.parse({ routes }).routes);

  beforeEach(async () => {
    service = pagerDuty.addService();
    SecretId = await secretWith(`${service.key}\n`);
    staged = jobWith('pagerduty', { routes: pagerWith(SecretId) });
  });

  test('pages once with the fix, resolves, and stores no key', async () => {
    const { report } = await staged.run(1, BROKEN);
    const [{ payload }] = service.open.values();
    const { fix, id } = report!.clusters[0].findings.find(({ severity }) => severity === 'critical')!;
    expect(payload.severity).toBe('critical');
    for (const text of [
      fix.commands[0].replace('kubectl', 'kubectl --context prod'),
      fix.advice,
      fix.lasting,
    ])
      expect(payload.custom_details.findings).toContain(text);
    expect(payload.custom_details.findings).toContain(`silence ${id}`);
    await staged.run(2, BROKEN);
    for (const key of Object.keys(await contentsOf(staged.store)))
      expect((await staged.store.get(key))!.body.toString()).not.toContain(service.key);
    await staged.run(3, HEALTHY);
    expect(service.history).toEqual(['opened', 'resolved']);
  });

  test('resolves when the cluster retires', async () => {
    await staged.run(1, BROKEN);
    const found = await staged.job.fleet.discover(staged.job.config as never);
    staged.job.fleet.discover = async () => ({ ...found, members: [] });
    await staged.run(2);
    expect(service.history).toEqual(['opened', 'resolved']);
  });

  test('closes the page of a silenced finding, and pages again when the silence runs out', async () => {
    await staged.run(1, BROKEN);
    const [createdAt, expires] = [1, 3].map((hour) => atHour(hour).toISOString());
    await changeSilences(staged.store, () => [
      { id: 's', cluster: 'prod', reason: 'Known', createdBy: 'me', createdAt, expires },
    ]);
    await staged.run(2, BROKEN);
    expect(service.history).toEqual(['opened', 'resolved']);
    await staged.run(4, BROKEN);
    expect(service.history).toEqual(['opened', 'resolved', 'opened']);
  });

  test('closes the page of a suppressed finding, and pages again when that ends', async () => {
    await staged.run(1, BROKEN);
    staged.job.config.suppressions = [{ cluster: 'prod', reason: 'Known', expires: '2999-01-01' }];
    await staged.run(2, BROKEN);
    staged.job.config.suppressions = [];
    await staged.run(3, BROKEN);
    expect(service.history).toEqual(['opened', 'resolved', 'opened']);
  });

  test.each([
    [
      'its secret got a new value twice',
      async () => {
        await store(pagerDuty.addService().key);
        await store(JSON.stringify({ routingKey: pagerDuty.addService().key }));
      },
    ],
    ['it names another secret', async () => reroute(pagerWith(await secretWith(pagerDuty.addService().key)))],
    ['it was removed', () => reroute([])],
    ['it became a mail route', () => reroute([{ name: 'pager', topicArn: staged.job.config.topicArn }])],
  ])("resolves with the trigger's key, though %s", async (_name, change) => {
    await staged.run(1, BROKEN);
    await change();
    await staged.run(2, HEALTHY);
    expect(service.history).toEqual(['opened', 'resolved']);
    expect((await staged.run(3, HEALTHY)).report!.warnings).toEqual([]);
  });

  test('says once which alert it cannot resolve, and goes on paging', async () => {
    await staged.run(1, BROKEN);
    const next = pagerDuty.addService();
    reroute(pagerWith(await secretWith(next.key)));
    await secrets.send(new DeleteSecretCommand({ SecretId }));
    await staged.run(2, HEALTHY);
    const { mails } = await staged.run(3, BROKEN);
    expect(mails[0]).toContain(`the resolve of the alert with key ${[...service.open.keys()][0]}`);
    expect(next.history).toEqual(['opened']);
    expect((await staged.run(4, BROKEN)).mails).toEqual([]);
  });

  test('keeps a page while the key is wrong, and does not show the key', async () => {
    service.remove();
    const { message } = await staged.run(1, BROKEN).catch((error) => error);
    expect(message).toContain('PagerDuty answered 400: Invalid routing key [key]');
    expect(message).not.toContain(service.key);
    const right = pagerDuty.addService();
    await store(right.key);
    await staged.run(2, BROKEN);
    expect(right.history).toEqual(['opened']);
  });

  test('loses nothing to an outage, and waits when throttled', async () => {
    service.script.push(...times(3, () => jsonReply({}, 503, { 'retry-after': '0' })));
    await expect(staged.run(1, BROKEN)).rejects.toThrow('PagerDuty answered 503');
    service.script.push(jsonReply({}, 429, { 'retry-after': '0' }));
    await staged.run(2, HEALTHY);
    expect(service.history).toEqual(['opened', 'resolved']);
  });

  test.each([
    [1, ['opened'], 'the details of the page'],
    [2, [], ': the page'],
  ])('reports a page that is refused %i times, and does not repeat it', async (count, history, words) => {
    service.script.push(...times(count, () => invalidEvent('No')));
    await staged.run(1, BROKEN);
    const { report, mails } = await staged.run(2, BROKEN);
    expect(report!.warnings).toEqual([expect.stringContaining(words)]);
    expect(mails.at(-1)).toContain('Route pager gave up on 1 message');
    expect([service.history, service.calls.length]).toEqual([history, 2]);
  });

  test('test-alert opens an incident and resolves it', async () => {
    expect(await testAlert({ routes: pagerWith(SecretId) })).toMatch(/^accepted +pager +pagerduty /);
    expect(service.history).toEqual(['opened', 'resolved']);
  });
});

describe('Security Hub', () => {
  const to = route({ name: 'security_hub', channel: 'security-hub' });
  let hub: Awaited<ReturnType<typeof startSecurityHub>>;
  beforeEach(async () => {
    const { Account } = await new STSClient(aws.clientConfig).send(new GetCallerIdentityCommand());
    hub = await startSecurityHub(Account!);
    process.env.AWS_ENDPOINT_URL_SECURITYHUB = hub.url;
  });
  afterEach(() => hub.stop());

  const states = () => [...hub.findings.values()].map(({ RecordState }) => RecordState);
  const importAll = (all) => deliver(compose(digest({ route: to, raised: all }), RUN), [to], send);

  test('imports on change and daily, and archives what is resolved', async () => {
    const staged = jobWith('security-hub', { securityHub: true });
    const imports: number[] = [];
    for (const hour of [1, 2, 24, 25, 26]) {
      await staged.run(hour, BROKEN);
      imports.push(hub.imports);
    }
    expect([imports, states()]).toEqual([[1, 1, 1, 2, 2], ['ACTIVE']]);
    await staged.run(27, HEALTHY);
    expect(states()).toEqual(['ARCHIVED']);
  });

  test('keeps what an account without Security Hub fails inside a 200', async () => {
    const staged = jobWith('security-hub', { securityHub: true });
    hub.errorFor = () => 'InvalidAccess';
    await expect(staged.run(1, BROKEN)).rejects.toThrow('Security Hub answered InvalidAccess');
    hub.errorFor = () => undefined;
    await staged.run(2, BROKEN);
    expect(states()).toEqual(['ACTIVE']);
  });

  test.each(['InvalidInput', 'InvalidInputException'])(
    'reports one finding with %s, and imports the rest',
    async (code) => {
      hub.errorFor = ({ Id }) => (Id.endsWith('/in-c7') ? code : undefined);
      const { done, failures, refusals } = await importAll(times(120, (i) => raised(`c${i}`)));
      expect([done.size, hub.findings.size, failures]).toEqual([120, 119, []]);
      expect(refusals).toEqual([expect.stringContaining(`/in-c7 (Security Hub answered ${code}`)]);
    },
  );

  test('stays within the limits with 4,000 findings and long texts', async () => {
    const long = saying('検\n'.repeat(3000));
    const { failures, refusals } = await importAll(times(4000, (i) => raised(`c${i}`, i < 100 ? long : {})));
    expect([hub.findings.size, hub.throttled, failures, refusals]).toEqual([4000, 0, [], []]);
  });

  test('shows a fix whole or not at all', async () => {
    const short = raised('a', fixedBy('kubectl delete thing'));
    await importAll([short, raised('b', fixedBy(`kubectl delete ${'x'.repeat(512)}`))]);
    const [whole, pointer] = [...hub.findings.values()].map(
      ({ Remediation }) => Remediation.Recommendation.Text,
    );
    expect(whole).toContain(`kubectl --context ${short.cluster!.id} delete thing\n# `);
    expect(whole).toContain(short.finding.fix.lasting);
    expect(pointer).toMatch(/^The fix is under finding in-b /);
  });

  test('test-alert leaves nothing active', async () => {
    expect(await testAlert({ securityHub: true })).toMatch(/^accepted +security_hub /);
    expect(states()).toEqual(['ARCHIVED']);
  });
});
