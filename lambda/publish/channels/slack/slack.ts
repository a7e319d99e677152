import type { SlackPost } from '../../../model/slack-payload.ts';
import type { Channel } from '../channel.ts';
import { testDigest } from '../test-digest.ts';
import { escape, prose, sections } from './markup.ts';
import { renderSlack } from './render.ts';

export const slack: Channel = {
  batchSize: 1,
  render: (digest, run) => ({ slack: renderSlack(digest, run) }),
  async send(secret, messages, { config: { slackQueueUrl }, homeRegion }) {
    for (const { id, subject = id, slack: payload = { text: escape(subject) } } of messages) {
      const post: SlackPost = { schemaVersion: 1, id, secret, payload };
      if (slackQueueUrl === undefined) await (await import('./post.ts')).postToSlack(post, homeRegion);
      else await (await import('./queue.ts')).enqueue(slackQueueUrl, post, homeRegion);
    }
  },
  isQueued: ({ slackQueueUrl }) => slackQueueUrl !== undefined,
  testMessage(route, run) {
    const message = testDigest(route, run);
    const blocks = sections([`*${run.fleet}*`, ...message.body.split('\n').map((line) => prose(line))]);
    return { ...message, slack: { text: message.subject ?? message.id, blocks } };
  },
  caveat: {
    outcome: 'queued',
    text: "The forwarder posts what is queued. If it does not appear in Slack, read the forwarder's log.",
  },
};
