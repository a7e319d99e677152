import {
  PublishBatchCommand,
  PublishCommand,
  SNSClient,
  type PublishBatchRequestEntry,
} from '@aws-sdk/client-sns';
import { AWS_CLIENT_OPTIONS, regionOfArn } from '../aws.ts';
import type { Message } from './message.ts';

const clients = new Map<string | undefined, SNSClient>();

export async function publishToTopic(TopicArn: string, messages: Message[]): Promise<void> {
  const region = regionOfArn(TopicArn);
  const sns = clients.get(region) ?? new SNSClient({ ...AWS_CLIENT_OPTIONS, region });
  clients.set(region, sns);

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
