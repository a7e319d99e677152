import { resolve } from 'node:path';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import {
  CreateTopicCommand,
  ListSubscriptionsByTopicCommand,
  SetSubscriptionAttributesCommand,
  SNSClient,
} from '@aws-sdk/client-sns';
import { CreateQueueCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { routesOf } from '../../../lambda/config/alerting.ts';
import { configSchema } from '../../../lambda/config/config.ts';
import { awsReportJob } from '../../../lambda/job/aws-report-job.ts';
import { tryRoutes } from '../../../lambda/job/test-alert.ts';
import { compose } from '../../../lambda/publish/compose.ts';
import { deliver } from '../../../lambda/publish/deliver.ts';
import { awsPublisher, whyUnreceived } from '../../../lambda/publish/registry.ts';
import { runNode24, startAws, type Aws } from '../../lab/index.ts';
import { closed, digest, raised, route, RUN, times } from './build-digest.ts';
import { slackReply, startSlack, WEBHOOK_TOKEN } from './slack-server.ts';

let aws: Aws;
let slack: Awaited<ReturnType<typeof startSlack>>;
beforeAll(async () => {
  [aws, slack] = await Promise.all([startAws(), startSlack()]);
  Object.assign(process.env, aws.env);
});
afterAll(() => Promise.all([aws.stop(), slack.stop()]));

describe('events', () => {
  const eventsTo = (destination: string) => route({ name: 'events', channel: 'events', destination });

  test.each([
    ['severity', 'high', 'a'],
    ['rule', 'other-rule', 'b'],
    ['account', '222222222222', 'c'],
    ['cluster', 'd', 'd'],
    ['change', 'resolved', 'e'],
  ])('a filter policy on %s picks its event', async (attribute, value, cluster) => {
    const topic = await aws.createTopic(`by-${attribute}`);
    const sns = new SNSClient(aws.clientConfig);
    const { Subscriptions } = await sns.send(new ListSubscriptionsByTopicCommand({ TopicArn: topic.arn }));
    await sns.send(
      new SetSubscriptionAttributesCommand({
        SubscriptionArn: Subscriptions![0].SubscriptionArn,
        AttributeName: 'FilterPolicy',
        AttributeValue: JSON.stringify({ [attribute]: [value] }),
      }),
    );
    const events = eventsTo(topic.arn);
    const changes = {
      raised: [
        raised('a', { severity: 'high' }),
        raised('b', { rule: 'other-rule' }),
        raised('c', {}, '222222222222'),
        raised('d'),
      ],
      closed: [closed('e')],
    };
    await deliver(compose(digest({ route: events, ...changes }), RUN), [events], awsPublisher({}));
    expect((await topic.takeMessages()).map(({ body }) => JSON.parse(body).cluster.name)).toEqual([cluster]);
  });

  test('a batch that is answered with 200 but partly failed is kept, and sent again', async () => {
    const topic = await aws.createTopic('partly');
    const events = eventsTo(topic.arn);
    const outbox = compose(digest({ route: events, raised: times(13, (i) => raised(`c${i}`)) }), RUN);
    const failed = '<member><Id>1</Id><Code>InternalError</Code><SenderFault>false</SenderFault></member>';
    const restore = aws.intercept(
      ({ action, body }) => action === 'PublishBatch' && body.includes('in-c11'),
      () => ({
        status: 200,
        headers: { 'content-type': 'text/xml' },
        body: `<PublishBatchResponse><PublishBatchResult><Successful><member><Id>0</Id></member><member><Id>2</Id></member></Successful><Failed>${failed}</Failed></PublishBatchResult></PublishBatchResponse>`,
      }),
    );
    const { done, failures } = await deliver(outbox, [events], awsPublisher({}));
    restore();
    expect(failures).toEqual([expect.stringContaining('InternalError')]);
    expect(done.size).toBe(10);

    await deliver(
      outbox.filter(({ id }) => !done.has(id)),
      [events],
      awsPublisher({}),
    );
    const arrived = (await topic.takeMessages()).map(({ body }) => JSON.parse(body).id);
    expect(arrived.sort()).toEqual(outbox.map(({ id }) => id).sort());
  });
});

describe('a digest', () => {
  const sendTo = (destination: string) =>
    deliver(
      compose(digest({ raised: [raised('a')] }), RUN),
      [route({ destination })],
      awsPublisher({}),
      whyUnreceived,
    );
  // The stand-in for SNS confirms every subscription at once.
  const listingAnswers = (status: number, body: string) =>
    aws.intercept(
      ({ action }) => action === 'ListSubscriptionsByTopic',
      () => ({ status, headers: { 'content-type': 'text/xml' }, body }),
    );

  test('is held while its topic has no subscription', async () => {
    const { TopicArn } = await new SNSClient(aws.clientConfig).send(
      new CreateTopicCommand({ Name: 'empty' }),
    );
    expect(await sendTo(TopicArn!)).toEqual({
      done: new Set(),
      held: [`The alerts of route default are held, because nobody is subscribed to ${TopicArn}.`],
      failures: [],
      refusals: [],
    });
  });

  test.each([
    [{ slackSecret: 'slack' }, false],
    [{ slackSecret: 'slack', emails: ['team@example.com'] }, true],
    [{}, true],
  ])('for an empty default topic, with %j, is held: %s', async (keys, isHeld) => {
    const { TopicArn } = await new SNSClient(aws.clientConfig).send(
      new CreateTopicCommand({ Name: 'spare' }),
    );
    const config = configSchema.parse({ ...keys, topicArn: TopicArn });
    const job = awsReportJob({ config } as never, 'test', () => undefined);
    expect((await job.whyUnreceived!(routesOf(config)[0]!)) !== undefined).toBe(isHeld);
  });

  test.each([
    [{ slackSecret: 'slack' }, ['slack']],
    [{ slackSecret: 'slack', emails: ['team@example.com'] }, ['default', 'slack']],
    [{}, ['default']],
  ])('of test-alert, with %j and no topic, is tried on %j', async (keys, routes) => {
    const results = await tryRoutes(configSchema.parse(keys), () => Promise.resolve());
    expect(results.map(({ route }) => route)).toEqual(routes);
  });

  test('is held until a subscription is confirmed', async () => {
    const topic = await aws.createTopic('pending');
    const members = ['Deleted', 'PendingConfirmation'].map(
      (arn) => `<member><SubscriptionArn>${arn}</SubscriptionArn></member>`,
    );
    const restore = listingAnswers(
      200,
      `<ListSubscriptionsByTopicResponse><ListSubscriptionsByTopicResult><Subscriptions>${members.join('')}</Subscriptions></ListSubscriptionsByTopicResult></ListSubscriptionsByTopicResponse>`,
    );
    const { held } = await sendTo(topic.arn).finally(restore);
    expect([held, await topic.takeMessages()]).toEqual([
      [expect.stringContaining('nobody has confirmed')],
      [],
    ]);
    expect((await sendTo(topic.arn)).held).toEqual([]);
    expect(await topic.takeMessages()).toHaveLength(1);
  });

  test('is sent if the subscriptions may not be listed', async () => {
    const topic = await aws.createTopic('unlistable');
    const restore = listingAnswers(
      403,
      '<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>',
    );
    expect(await sendTo(topic.arn).finally(restore)).toMatchObject({ held: [], failures: [] });
    expect(await topic.takeMessages()).toHaveLength(1);
  });
});

describe('the Slack forwarder', () => {
  const INVOKE = `
    const { handler } = await import(${JSON.stringify(resolve('dist/lambda/slack/index.mjs'))});
    await handler(JSON.parse(process.argv[1]));`;
  const invoke = ({ Body, MessageId }) =>
    runNode24(
      [
        '--input-type=module',
        '-e',
        INVOKE,
        JSON.stringify({ Records: [{ body: Body, messageId: MessageId }] }),
      ],
      { env: aws.env },
    );

  /** Publishes the digest of each run, and returns what is then on the queue. */
  async function queued(name: string, SecretString: string, runIds: string[], region = 'us-east-1') {
    const sqs = new SQSClient(aws.clientConfig);
    const { QueueUrl } = await sqs.send(
      new CreateQueueCommand({ QueueName: `${name}.fifo`, Attributes: { FifoQueue: 'true' } }),
    );
    const { ARN } = await new SecretsManagerClient({ ...aws.clientConfig, region }).send(
      new CreateSecretCommand({ Name: name, SecretString }),
    );
    const to = route({ name: 'slack', channel: 'slack', destination: region === 'us-east-1' ? name : ARN });
    for (const runId of runIds)
      await awsPublisher({ slackQueueUrl: QueueUrl })(
        to,
        compose(digest({ route: to, raised: [raised(runId)] }), { ...RUN, runId }),
      );
    const { Messages } = await sqs.send(
      new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10, MessageSystemAttributeNames: ['All'] }),
    );
    return Messages!;
  }

  test('posts each message once, in order and a second apart, from separate processes', async () => {
    const hook = slack.addWebhook();
    const messages = await queued(
      'team',
      JSON.stringify({ url: hook.url }),
      ['one', 'one', 'two'],
      'eu-west-1',
    );
    expect(messages.map(({ Attributes }) => Attributes!.MessageDeduplicationId)).toEqual([
      'one/slack',
      'two/slack',
    ]);
    expect(new Set(messages.map(({ Attributes }) => Attributes!.MessageGroupId)).size).toBe(1);
    for (const message of messages) {
      const { code, stdout, stderr } = await invoke(message);
      expect([code, stderr]).toEqual([0, expect.stringContaining('"posted"')]);
      expect(message.Body + stdout + stderr).not.toContain(WEBHOOK_TOKEN);
    }
    expect(hook.requests.map(({ status }) => status)).toEqual([200, 200]);
    expect(hook.posted.map(({ text }) => /critical: (\w+)/.exec(text)![1])).toEqual(['one', 'two']);
  });

  test.each([
    ['revoked', (url: URL) => url.href, 'Slack answered 404 no_service'],
    ['garbled', (url: URL) => `{"url": ${url.href}}`, 'secret garbled: expected an https URL'],
  ])('throws on a %s webhook, without its URL', async (name, secretOf, problem) => {
    const [message] = await queued(name, secretOf(slack.addWebhook(slackReply(404, 'no_service')).url), [
      'one',
    ]);
    const { code, stdout, stderr } = await invoke(message);
    expect([code, stderr.includes(problem), (stdout + stderr).includes(WEBHOOK_TOKEN)]).toEqual([
      1,
      true,
      false,
    ]);
  });
});
