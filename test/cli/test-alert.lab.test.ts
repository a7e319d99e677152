import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import { startAws, type Aws } from '../lab/index.ts';
import { schemaErrors } from '../lambda/publish/event-schema.ts';
import { startSlack, WEBHOOK_TOKEN } from '../lambda/publish/slack-server.ts';
import { runCli } from './run-cli.ts';
import { scratchFolder } from './scratch-folder.ts';

const scratch = scratchFolder();
let aws: Aws;
let slack: Awaited<ReturnType<typeof startSlack>>;
beforeAll(async () => {
  [aws, slack] = await Promise.all([startAws(), startSlack()]);
});
afterAll(() => Promise.all([aws.stop(), slack.stop()]));

async function testAlert(config: object) {
  const result = await runCli(
    ['test-alert', '--config', scratch.write('auditor.json', JSON.stringify(config))],
    aws.env,
  );
  const outcomes = [...result.stdout.matchAll(/^(accepted|queued|failed) +(\S+)/gm)].map(
    ([, outcome, route]) => `${route} ${outcome}`,
  );
  return { ...result, outcomes };
}

test('tries every route, goes on after a failure, exits 4 and touches no state', async () => {
  const [main, events, team] = await Promise.all(
    ['main', 'events', 'team'].map((name) => aws.createTopic(name)),
  );
  const hook = slack.addWebhook();
  await new SecretsManagerClient(aws.clientConfig).send(
    new CreateSecretCommand({ Name: 'hook', SecretString: hook.url.href }),
  );
  const { code, stdout, stderr, outcomes } = await testAlert({
    store: 's3://evidence',
    topicArn: main.arn,
    slackSecret: 'hook',
    eventsTopicArn: events.arn,
    routes: [
      { name: 'no-topic', topicArn: `${main.arn}-missing` },
      { name: 'no-secret', slackSecret: 'missing' },
      { name: 'stack-only', emails: ['a@example.com'] },
      { name: 'team', topicArn: team.arn, tags: { team: 'a' }, alertAt: 'critical', afterRuns: 3 },
      { name: 'same-hook', slackSecret: 'hook' },
    ],
  });
  expect(outcomes).toEqual([
    'default accepted',
    'slack accepted',
    'events accepted',
    'no-topic failed',
    'no-secret failed',
    'stack-only failed',
    'team accepted',
    'same-hook accepted',
  ]);
  expect(code).toBe(4);
  expect(stdout).toContain('secret missing could not be read');
  expect(stdout + stderr).not.toContain(WEBHOOK_TOKEN);
  expect(await main.takeMessages()).toMatchObject([
    { subject: '[eks-webhook-auditor] Test of route default' },
  ]);
  expect(await team.takeMessages()).toMatchObject([
    { body: expect.stringContaining('critical or worse, on every cluster tagged team=a.') },
  ]);
  const event = JSON.parse((await events.takeMessages())[0].body);
  expect([event.action, event.change, schemaErrors(event)]).toEqual(['inform', 'test', []]);
  expect(hook.requests.map(({ status }) => status)).toEqual([200, 200]);
  expect(new Set(aws.calls.map(({ service }) => service))).toEqual(new Set(['sns', 'secretsmanager']));
});

test('exits 0 when all is taken, and says that a Slack message is only queued', async () => {
  const { QueueUrl } = await new SQSClient(aws.clientConfig).send(
    new CreateQueueCommand({ QueueName: 'slack.fifo', Attributes: { FifoQueue: 'true' } }),
  );
  const { arn } = await aws.createTopic('fine');
  expect(await testAlert({ topicArn: arn, slackSecret: 'any', slackQueueUrl: QueueUrl })).toMatchObject({
    code: 0,
    outcomes: ['default accepted', 'slack queued'],
  });
});
