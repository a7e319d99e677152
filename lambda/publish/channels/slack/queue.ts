import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { AWS_CLIENT_OPTIONS } from '../../../aws.ts';
import type { SlackPost } from '../../../model/slack-payload.ts';
import { sha256 } from '../../../sha256.ts';
import { sendableJson } from '../../layout/sendable.ts';

/** Hands a message to the forwarder. */
export async function enqueue(
  QueueUrl: string,
  post: SlackPost,
  homeRegion: string | undefined,
): Promise<void> {
  const region = /^sqs(?:-fips)?\.([a-z0-9-]+)\./.exec(new URL(QueueUrl).hostname)?.[1] ?? homeRegion;
  // The SDK would otherwise call the URL's host, whatever its endpoint settings say.
  const sqs = new SQSClient({ ...AWS_CLIENT_OPTIONS, region, useQueueUrlAsEndpoint: false });
  await sqs.send(
    new SendMessageCommand({
      QueueUrl,
      MessageBody: sendableJson(post),
      // A secret's ARN can be longer than the 128 characters of a group's id.
      MessageGroupId: sha256(post.secret),
      MessageDeduplicationId: post.id,
    }),
  );
}
