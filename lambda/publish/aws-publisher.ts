import type { Config } from '../config/config.ts';
import type { Publish } from '../model/message.ts';
import type { SlackPost } from '../model/slack-payload.ts';
import { escape } from './channels/slack/markup.ts';
import { publishToTopic } from './sns.ts';

/** `homeRegion` is where a secret given by name is looked for. The default is the SDK's region. */
export function awsPublisher({ slackQueueUrl }: Pick<Config, 'slackQueueUrl'>, homeRegion?: string): Publish {
  return async ({ channel, destination }, messages) => {
    if (destination === undefined) throw new Error('it has no topicArn; for a deployed stack, use --stack');
    if (channel !== 'slack') {
      await publishToTopic(destination, messages);
      return;
    }
    for (const { id, subject, slack } of messages) {
      const payload = slack ?? { text: escape(subject ?? id) };
      const post: SlackPost = { schemaVersion: 1, id, secret: destination, payload };
      if (slackQueueUrl === undefined)
        await (await import('./channels/slack/post.ts')).postToSlack(post, homeRegion);
      else await (await import('./channels/slack/queue.ts')).enqueue(slackQueueUrl, post, homeRegion);
    }
  };
}
