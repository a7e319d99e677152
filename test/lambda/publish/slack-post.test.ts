import { createServer } from 'node:http';
import { inspect } from 'node:util';
import { postToWebhook } from '../../../lambda/publish/channels/slack/post.ts';
import { renderSlack } from '../../../lambda/publish/channels/slack/render.ts';
import { webhookUrlIn } from '../../../lambda/publish/channels/slack/webhook-url.ts';
import { listen, startSilentEndpoint } from '../../lab/host/network.ts';
import { FLOODS, RUN, times } from './build-digest.ts';
import { slackReply, startSlack, WEBHOOK_TOKEN } from './slack-server.ts';

const TIMEOUT_MS = 20_000;
const HELLO = { text: 'hello' };
const slack = await startSlack();
afterAll(slack.stop);

const statuses = ({ requests }) => requests.map(({ status }) => status);
const concurrently = (name: string, body: () => Promise<void>) => test.concurrent(name, body, TIMEOUT_MS);

async function failureOf(url: URL, timeLimitMs?: number) {
  const error = await postToWebhook(url, HELLO, timeLimitMs).catch((thrown) => thrown);
  expect(inspect(error, { depth: null })).not.toContain(WEBHOOK_TOKEN);
  return error.message;
}

concurrently('the server refuses what is too large or too soon', async () => {
  const hook = slack.addWebhook();
  const blocks = times(51, () => ({ type: 'divider' }));
  for (const payload of [{ ...HELLO, blocks }, HELLO])
    await fetch(hook.url, { method: 'POST', body: JSON.stringify(payload) });
  expect(statuses(hook)).toEqual([400, 429]);
});

concurrently('the largest digests, sent at once, arrive whole, in order and never too soon', async () => {
  const hook = slack.addWebhook();
  const payloads = FLOODS.map(([, flood]) => renderSlack(flood(), RUN));
  await Promise.all(payloads.map((payload) => postToWebhook(hook.url, payload)));
  expect(statuses(hook)).toEqual([200, 200, 200, 200]);
  expect(hook.posted).toEqual(
    payloads.map((payload) => ({ ...payload, unfurl_links: false, unfurl_media: false })),
  );
});

concurrently('waits as long as Retry-After says', async () => {
  const hook = slack.addWebhook(slackReply(429, '', { 'retry-after': '3' }));
  await postToWebhook(hook.url, HELLO);
  expect(statuses(hook)).toEqual([429, 200]);
  expect(hook.requests[1].at - hook.requests[0].at).toBeGreaterThanOrEqual(3000);
});

concurrently(
  'gives up at once on a pause that it has no time for, and keeps it for the next message',
  async () => {
    const hook = slack.addWebhook(slackReply(429, 'rate_limited', { 'retry-after': '120' }));
    expect(await failureOf(hook.url)).toBe('Slack answered 429 rate_limited, and asks for a pause of 120 s');
    expect(await failureOf(hook.url)).toBe('Slack has asked for a pause');
    expect(hook.requests).toHaveLength(1);
  },
);

concurrently('tries three times when the server fails, and does not repeat its error page', async () => {
  const hook = slack.addWebhook(...times(3, () => slackReply(503, `Cannot POST /${WEBHOOK_TOKEN}`)));
  expect(await failureOf(hook.url)).toBe('Slack answered 503');
  expect(statuses(hook)).toEqual([503, 503, 503]);
});

concurrently('does not retry a revoked webhook, or follow a redirect', async () => {
  const elsewhere = slack.addWebhook();
  const hook = slack.addWebhook(
    slackReply(404, 'no_service'),
    slackReply(307, WEBHOOK_TOKEN, { location: elsewhere.url.href }),
  );
  expect(await failureOf(hook.url)).toBe('Slack answered 404 no_service');
  expect(await failureOf(hook.url)).toBe('Slack answered 307');
  expect([hook.requests.length, elsewhere.requests.length]).toEqual([2, 0]);
});

concurrently('posts the headline alone if the blocks are refused', async () => {
  const hook = slack.addWebhook();
  await postToWebhook(hook.url, { ...HELLO, blocks: times(51, () => ({ type: 'divider' })) });
  expect(hook.posted).toMatchObject([{ text: 'hello (Slack refused the details: invalid_blocks)' }]);
});

concurrently('stops waiting for a server that never answers', async () => {
  const silent = await startSilentEndpoint();
  const message = await failureOf(new URL(`${silent.url}/${WEBHOOK_TOKEN}`), 500).finally(silent.stop);
  expect(message).toBe('Slack did not answer: timed out');
});

concurrently('stops reading an answer that never ends', async () => {
  const endless = createServer((_request, response) => response.writeHead(404).write('a'.repeat(1000)));
  const { port, close } = await listen(endless, '127.0.0.1');
  const message = await failureOf(new URL(`http://127.0.0.1:${port}/${WEBHOOK_TOKEN}`)).finally(close);
  expect(message).toBe('Slack answered 404');
});

concurrently('names a network error by its code alone', async () => {
  const { port, close } = await listen(createServer(), '127.0.0.1');
  await close();
  const message = await failureOf(new URL(`http://127.0.0.1:${port}/${WEBHOOK_TOKEN}`));
  expect(message).toBe('Slack did not answer: ECONNREFUSED');
});

test.each([
  ['https://hooks.example/a\n', 'https://hooks.example/a'],
  ['{"url": "https://hooks.example/a"}', 'https://hooks.example/a'],
  ['http://127.0.0.1:8/a', 'http://127.0.0.1:8/a'],
  ['http://hooks.example/a', undefined],
  ['http://127.0.0.1.example/a', undefined],
  ['https://user:password@hooks.example/a', undefined],
  ['{"webhook": "https://hooks.example/a"}', undefined],
  ['{"url": ', undefined],
  ['', undefined],
])('reads the secret %j as %s', (secret, url) => {
  expect(webhookUrlIn(secret)?.href).toBe(url);
});
