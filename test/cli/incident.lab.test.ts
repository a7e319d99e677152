import { fileURLToPath } from 'node:url';
import { CreateSecretCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { AUDITOR_GROUP } from '../../lambda/products/rbac.ts';
import {
  crd,
  customResource,
  eventually,
  HOME_ACCOUNT,
  installOperator,
  jsonReply,
  startAwsAndCluster,
  validatingConfiguration,
  type Aws,
  type Cluster,
} from '../lab/index.ts';
import { createSigningKey } from '../lambda/job/signing-key.ts';
import { startPagerDuty } from '../lambda/publish/pagerduty-server.ts';
import { startSecurityHub } from '../lambda/publish/security-hub-server.ts';
import { slackReply, startSlack } from '../lambda/publish/slack-server.ts';
import { onboard } from '../scenarios/harness/auditor.ts';
import { scratchFolder } from './scratch-folder.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
/** Mail, events, Slack, PagerDuty and Security Hub. */
const ROUTES = ['default', 'events', 'slack', 'pager', 'security_hub'];

const scratch = scratchFolder();
let aws: Aws;
let cluster: Cluster;
let channels: Awaited<ReturnType<typeof startChannels>>;

beforeAll(async () => {
  [aws, cluster] = await startAwsAndCluster();
  [channels] = await Promise.all([startChannels(), onboard(cluster)]);
});
afterAll(() => Promise.all([channels?.stop(), aws?.stop(), cluster?.stop()]));

async function startChannels() {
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

/** A line as it is typed or pasted into the shell of someone on call. */
const type = (line: string) =>
  cluster.shell(`eks-webhook-auditor() { '${process.execPath}' '${MAIN}' "$@"; }\n${line}`, {
    env: channels.env,
  });

async function succeed(line: string) {
  const result = await type(line);
  expect({ line, ...result }).toMatchObject({ code: 0 });
  return result.stdout;
}

/**
 * Runs `line` while every route is down, and again as each of `recoveries` comes back. A route must get its
 * part of `expected` as soon as it is back, and only then.
 */
async function throughOutage(line: string, recoveries: string[][], expected: Record<string, unknown[]>) {
  let down = ROUTES;
  const all = {};
  for (const back of [[], ...recoveries]) {
    down = down.filter((route) => !back.includes(route));
    channels.takeDown(down);
    const { code, stderr } = await type(line);
    const waiting = down.filter((route) => route in expected);
    const failed = /some alerts were not sent.*/.exec(stderr)?.[0] ?? '';
    expect({ stderr, isOk: code === 0, failed: ROUTES.filter((route) => failed.includes(`route ${route}:`)) }).toEqual({ stderr, isOk: waiting.length === 0, failed: waiting });
    const received = await channels.takeReceived();
    expect(received).toEqual(Object.fromEntries(Object.entries(expected).filter(([route]) => back.includes(route))));
    Object.assign(all, received);
  }
  return all as Record<string, string[]>;
}

test('break, page, silence, unsilence, page, fix, recheck, resolve, and no failing channel loses any of it', async () => {
  const operator = await installOperator(cluster, { name: 'billing', pods: ['ready', 'ready'] });
  const widgets = crd({ group: operator.group });
  const webhook = (reference = {}) =>
    validatingConfiguration('billing', { group: operator.group, clientConfig: operator.clientConfig(reference) });
  const writeIsAnswered = (pattern: RegExp) =>
    eventually(async () =>
      expect(JSON.stringify(await cluster.tryCreate(customResource(widgets)))).toMatch(pattern),
    );
  await cluster.apply(widgets, webhook());

  const role = aws.addRole(HOME_ACCOUNT, 'EksWebhookAuditor');
  const accessEntries = { [role]: [AUDITOR_GROUP] };
  const { description } = aws.addCluster({ account: HOME_ACCOUNT, name: 'prod', cluster, accessEntries });
  // The name that `aws eks update-kubeconfig` gives a context.
  await succeed(`kubectl config rename-context "$(kubectl config current-context)" ${description.arn}`);
  const config = scratch.write(
    'auditor.yaml',
    JSON.stringify({
      accounts: [HOME_ACCOUNT],
      regions: ['us-east-1'],
      store: (await aws.createBucket('evidence')).url,
      signingKeyArn: await createSigningKey(aws),
      settleSeconds: 0,
      ...channels.config,
    }),
  );
  const auditor = (words: string) => `eks-webhook-auditor ${words} --config '${config}'`;
  const status = async () => JSON.parse(await succeed(auditor('status --format json')));
  const saying = (text: string) => [expect.stringContaining(text)];
  const event = (action: string, change: string) => [expect.objectContaining({ action, change })];

  // Break it, and page. The routes come back one by one.
  await cluster.apply(webhook({ namespace: 'kube-system' }));
  await writeIsAnswered(/service \S+ not found/);
  await throughOutage(auditor('run'), ROUTES.map((route) => [route]), {
    default: saying('CRITICAL'),
    events: event('trigger', 'new'),
    slack: saying('CRITICAL'),
    pager: ['opened'],
    security_hub: ['ACTIVE'],
  });
  const [page] = channels.openPages();

  // Silence it with the page's own command.
  const [silence] = /eks-webhook-auditor silence .*/.exec(page.payload.custom_details.findings)!;
  expect(await succeed(silence)).toContain('it covers 1 critical');
  await throughOutage(auditor('run'), [ROUTES], {
    events: event('resolve', 'retired'),
    pager: ['resolved'],
    security_hub: ['ARCHIVED'],
  });
  const { open, silences } = await status();
  expect(open[0]).toMatchObject({ severity: 'critical', silence: silences[0].id, waiting: [] });

  // Lift the silence, and it pages again.
  await succeed(auditor(`unsilence ${open[0].id}`));
  const { default: mails } = await throughOutage(auditor('run'), [ROUTES], {
    default: saying('no longer suppressed'),
    events: event('trigger', 'unsuppressed'),
    slack: saying('no longer suppressed'),
    pager: ['opened'],
    security_hub: ['ACTIVE'],
  });

  // Paste the fix, and recheck.
  const [{ payload }] = channels.openPages();
  const [, fix] = /^ +Fix +(kubectl .*)$/m.exec(payload.custom_details.findings)!;
  expect(mails[0]).toContain(fix);
  await succeed(fix);
  await writeIsAnswered(/"status":201/);
  await throughOutage(auditor('recheck --cluster prod'), [ROUTES], {
    default: saying('RESOLVED'),
    events: event('resolve', 'resolved'),
    slack: saying('RESOLVED'),
    pager: ['resolved'],
    security_hub: ['ARCHIVED'],
  });

  expect(channels.openPages()).toEqual([]);
  expect((await status()).open.map(({ id }) => id)).not.toContain(open[0].id);
  await succeed(auditor('verify'));
}, 300_000);
