import {
  paginateListSubscriptionsByTopic,
  PublishBatchCommand,
  PublishCommand,
  SNSClient,
  type PublishBatchRequestEntry,
} from '@aws-sdk/client-sns';
import { AWS_CLIENT_OPTIONS, regionOfArn } from '../../aws.ts';
import type { Message } from '../../model/message.ts';
import type { Channel } from './channel.ts';

/** What the channels that publish to a topic share. */
export const SNS_TOPIC = { batchSize: 10, send, whyUnreceived } satisfies Partial<Channel>;

const clients = new Map<string | undefined, SNSClient>();

function clientFor(topicArn: string): SNSClient {
  const region = regionOfArn(topicArn);
  const sns = clients.get(region) ?? new SNSClient({ ...AWS_CLIENT_OPTIONS, region });
  clients.set(region, sns);
  return sns;
}

/** SNS accepts a message that nobody is subscribed to, and discards it. For a spare route, that is as meant. */
async function whyUnreceived(TopicArn: string, isSpare: boolean): Promise<string | undefined> {
  let isPending = false;
  try {
    const pages = paginateListSubscriptionsByTopic({ client: clientFor(TopicArn) }, { TopicArn });
    for await (const { Subscriptions = [] } of pages) {
      // In place of an ARN, SNS lists "PendingConfirmation" or "Deleted".
      if (Subscriptions.some(({ SubscriptionArn }) => SubscriptionArn?.startsWith('arn:'))) return undefined;
      isPending ||= Subscriptions.some(({ SubscriptionArn }) => SubscriptionArn === 'PendingConfirmation');
    }
  } catch {
    // A role that may publish but not list must still deliver.
    return undefined;
  }
  if (isPending)
    return `nobody has confirmed a subscription to ${TopicArn}; follow the link in the mail from AWS Notifications`;
  return isSpare ? undefined : `nobody is subscribed to ${TopicArn}`;
}

async function send(TopicArn: string, messages: Message[]): Promise<void> {
  const sns = clientFor(TopicArn);
  const [only] = messages;
  if (only && messages.length === 1) {
    await sns.send(new PublishCommand({ TopicArn, ...entryOf(only) }));
    return;
  }
  const entries = messages.map((message, index) => ({ Id: String(index), ...entryOf(message) }));
  // A batch is answered with 200 even when some of its entries failed.
  const { Failed: [failure] = [] } = await sns.send(
    new PublishBatchCommand({ TopicArn, PublishBatchRequestEntries: entries }),
  );
  if (failure) throw new Error(`SNS refused part of a batch: ${failure.Code ?? ''} ${failure.Message ?? ''}`);
}

function entryOf({ subject, body, attributes }: Message): Omit<PublishBatchRequestEntry, 'Id'> {
  const typed = Object.entries(attributes ?? {}).map(
    ([name, StringValue]) => [name, { DataType: 'String', StringValue }] as const,
  );
  return { Subject: subject, Message: body, MessageAttributes: attributes && Object.fromEntries(typed) };
}
