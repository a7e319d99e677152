import { CreateBucketCommand, GetObjectCommand, paginateListObjectsV2, S3Client } from '@aws-sdk/client-s3';
import { CreateTopicCommand, SNSClient, SubscribeCommand } from '@aws-sdk/client-sns';
import {
  CreateQueueCommand,
  DeleteMessageCommand,
  ReceiveMessageCommand,
  SQSClient,
} from '@aws-sdk/client-sqs';

export interface ClientConfig {
  endpoint: string;
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string };
}

export async function createBucket(config: ClientConfig, name: string) {
  const s3 = new S3Client(config);
  await s3.send(new CreateBucketCommand({ Bucket: name }));

  async function keys(prefix = '') {
    const found: string[] = [];
    for await (const { Contents = [] } of paginateListObjectsV2(
      { client: s3 },
      { Bucket: name, Prefix: prefix },
    )) {
      found.push(...Contents.map(({ Key }) => Key!));
    }
    return found;
  }

  async function read(key: string) {
    const { Body } = await s3.send(new GetObjectCommand({ Bucket: name, Key: key }));
    return Buffer.from(await Body!.transformToByteArray());
  }

  return { name, url: `s3://${name}`, keys, read };
}

export async function createTopic(config: ClientConfig, name: string) {
  const sns = new SNSClient(config);
  const sqs = new SQSClient(config);
  const { TopicArn } = await sns.send(new CreateTopicCommand({ Name: name }));
  const { QueueUrl } = await sqs.send(new CreateQueueCommand({ QueueName: name }));
  const queueArn = TopicArn!.replace(':sns:', ':sqs:');
  await sns.send(new SubscribeCommand({ TopicArn, Protocol: 'sqs', Endpoint: queueArn }));

  /** Takes the messages published since the last call. */
  async function takeMessages() {
    const taken = [];
    for (;;) {
      const { Messages = [] } = await sqs.send(
        new ReceiveMessageCommand({ QueueUrl, MaxNumberOfMessages: 10 }),
      );
      if (Messages.length === 0) return taken;
      for (const { Body, ReceiptHandle } of Messages) {
        taken.push(readNotification(Body!));
        await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
      }
    }
  }

  return { arn: TopicArn!, takeMessages };
}

function readNotification(envelope: string) {
  const { Subject, Message, MessageAttributes = {} } = JSON.parse(envelope);
  const attributes = Object.entries<{ Value: string }>(MessageAttributes).map(([name, { Value }]) => [
    name,
    Value,
  ]);
  return { subject: Subject, body: Message, attributes: Object.fromEntries(attributes) };
}
