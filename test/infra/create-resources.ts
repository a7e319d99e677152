import { randomBytes } from 'node:crypto';
import { CreateKeyCommand, KMSClient } from '@aws-sdk/client-kms';
import { CreateQueueCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { Aws } from '../lab/index.ts';

export type Bucket = Awaited<ReturnType<Aws['createBucket']>>;
type Topic = Awaited<ReturnType<Aws['createTopic']>>;

/** Creates a template's buckets, keys, topics and queues in moto, and works out every Ref and GetAtt. */
export async function createResources(aws: Aws, template, account: string, region: string) {
  const credentials = await aws.credentialsFor(`arn:aws:iam::${account}:role/Deployer`);
  const client = { endpoint: aws.motoUrl, region, credentials };
  const arn = (service: string, resource: string) => `arn:aws:${service}:${region}:${account}:${resource}`;
  const buckets: Record<string, Bucket> = {};
  const topics: Record<string, Topic> = {};

  async function create(id: string, { Type, Properties = {} }): Promise<Record<string, string>> {
    const name = `${id.slice(0, 50)}-${randomBytes(4).toString('hex')}`;
    const { TopicName, FifoQueue, KeySpec, KeyUsage, RoleName, Path, FunctionName } = Properties;
    switch (Type) {
      case 'AWS::S3::Bucket': {
        const bucket = await aws.createBucket(name.toLowerCase(), client);
        buckets[bucket.url] = bucket;
        return { Ref: bucket.name, Arn: `arn:aws:s3:::${bucket.name}` };
      }
      case 'AWS::KMS::Key': {
        const { KeyMetadata } = await new KMSClient(client).send(new CreateKeyCommand({ KeySpec, KeyUsage }));
        return { Ref: KeyMetadata!.KeyId!, Arn: KeyMetadata!.Arn! };
      }
      case 'AWS::SNS::Topic': {
        const topic = await aws.createTopic(TopicName ?? name, client);
        topics[topic.arn] = topic;
        return { Ref: topic.arn, TopicName: TopicName ?? name };
      }
      case 'AWS::SQS::Queue': {
        const QueueName = FifoQueue ? `${name}.fifo` : name;
        const Attributes = FifoQueue ? { FifoQueue: 'true' } : {};
        await new SQSClient(client).send(new CreateQueueCommand({ QueueName, Attributes }));
        // The SDK sends to the host of the URL, so it must name the front.
        return { Ref: `${aws.url}/${account}/${QueueName}`, Arn: arn('sqs', QueueName), QueueName };
      }
      case 'AWS::IAM::Role':
        return {
          Ref: RoleName ?? name,
          Arn: `arn:aws:iam::${account}:role${Path ?? '/'}${RoleName ?? name}`,
        };
      case 'AWS::Lambda::Function':
        return { Ref: FunctionName ?? name, Arn: arn('lambda', `function:${FunctionName ?? name}`) };
      case 'AWS::StepFunctions::StateMachine':
        return {
          Ref: arn('states', `stateMachine:${name}`),
          Arn: arn('states', `stateMachine:${name}`),
          Name: name,
        };
      case 'AWS::Logs::LogGroup':
        return { Ref: name, Arn: arn('logs', `log-group:${name}:*`) };
      case 'AWS::EC2::SecurityGroup':
        return { Ref: 'sg-0fedcba9876543210', GroupId: 'sg-0fedcba9876543210' };
      default:
        return { Ref: id };
    }
  }

  const values: Record<string, string> = {
    'AWS::Partition': 'aws',
    'AWS::URLSuffix': 'amazonaws.com',
    'AWS::Region': region,
    'AWS::AccountId': account,
  };
  for (const id of Object.keys(template.Resources)) {
    for (const [attribute, value] of Object.entries(await create(id, template.Resources[id])))
      values[attribute === 'Ref' ? id : `${id}.${attribute}`] = value;
  }
  return { values, buckets, topics, client };
}
