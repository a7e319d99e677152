import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { AWS_CLIENT_OPTIONS, regionOfArn } from '../aws.ts';
import type { Publish } from './message.ts';

export function snsPublisher(TopicArn: string): Publish {
  const sns = new SNSClient({ ...AWS_CLIENT_OPTIONS, region: regionOfArn(TopicArn) });
  return async ({ subject, body }) => {
    await sns.send(new PublishCommand({ TopicArn, Subject: subject, Message: body }));
  };
}
