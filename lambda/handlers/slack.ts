import type { SQSEvent } from 'aws-lambda';
import { allowDistantEndpoints } from '../connections.ts';
import { messageOf } from '../errors.ts';
import { validate } from '../input/validate.ts';
import { createLogger } from '../log.ts';
import { slackPostSchema } from '../model/slack-payload.ts';
import { postToSlack } from '../publish/channels/slack/post.ts';

allowDistantEndpoints();

const log = createLogger();

/** Throws on any failure, so that SQS tries again and in the end moves the message to the dead-letter queue. */
export async function handler({ Records }: SQSEvent): Promise<void> {
  for (const { body, messageId } of Records) {
    const post = validate(slackPostSchema, JSON.parse(body), `SQS message ${messageId}`);
    const about = { id: post.id, secret: post.secret };
    try {
      await postToSlack(post);
    } catch (error) {
      log.error('not posted', { ...about, error: messageOf(error) });
      throw error;
    }
    log.info('posted', about);
  }
}
