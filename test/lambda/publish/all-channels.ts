import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { HOME_ACCOUNT, jsonReply, type Aws } from '../../lab/index.ts';
import { startPagerDuty } from './pagerduty-server.ts';
import { startSecurityHub } from './security-hub-server.ts';
import { slackReply, startSlack } from './slack-server.ts';

/** Mail, events, Slack, PagerDuty and Security Hub. */
export const ROUTES = ['default', 'events', 'slack', 'pager', 'security_hub'];

/** A receiver for each channel, of which any can be made to fail. */
export async function startChannels(aws: Aws) {
  const [mailTopic, eventTopic, slack, pagerDuty, hub] = await Promise.all([
    aws.createTopic('mails'),
    aws.createTopic('events'),
    startSlack(),
    startPagerDuty(),
    startSecurityHub(HOME_ACCOUNT),
  ]);
  const [hook, service] = [slack.addWebhook(), pagerDuty.addService()];
  const secrets = new SecretsManagerClient(aws.clientConfig);
  await secrets.send(new CreateSecretCommand({ Name: 'slack', SecretString: hook.url.href }));
  await secrets.send(new CreateSecretCommand({ Name: 'pager', SecretString: service.key }));

  let down: string[] = [];
  const topics = { default: mailTopic.arn, events: eventTopic.arn };
  aws.fail(
    ({ action, body }) =>
      action.startsWith('Publish') &&
      down.some((route) => topics[route] === new URLSearchParams(body.toString()).get('TopicArn')),
  );
  hub.errorFor = () => (down.includes('security_hub') ? 'InvalidAccess' : undefined);
  let imports = 0;

  return {
    config: {
      topicArn: mailTopic.arn,
      eventsTopicArn: eventTopic.arn,
      slackSecret: 'slack',
      securityHub: true,
      routes: [{ name: 'pager', pagerDutySecret: 'pager', pagerDutyUrl: pagerDuty.url }],
    },
    env: { ...aws.env, AWS_ENDPOINT_URL_SECURITYHUB: hub.url },
    openPages: () => [...service.open.values()],
    /** These routes fail in the next command, and the others work. */
    takeDown(routes: string[]) {
      down = routes;
      hook.script = down.includes('slack') ? [slackReply(403, 'action_prohibited')] : [];
      service.script = down.includes('pager') ? [jsonReply({}, 403)] : [];
    },
    /** What each route has received since the last call. A route that got nothing is left out. */
    async takeReceived() {
      const [finding] = hub.findings.values();
      const received = {
        default: (await mailTopic.takeMessages()).map(({ body }) => body),
        events: (await eventTopic.takeMessages()).map(({ body }) => JSON.parse(body)),
        slack: hook.posted.splice(0).map((post) => JSON.stringify(post)),
        pager: service.history.splice(0),
        security_hub: Array(hub.imports - imports).fill(finding?.RecordState),
      };
      imports = hub.imports;
      return Object.fromEntries(Object.entries(received).filter(([, items]) => items.length > 0));
    },
    stop: () => Promise.all([slack.stop(), pagerDuty.stop(), hub.stop()]),
  };
}
