import type { Publish } from './message.ts';
import { publishToTopic } from './sns.ts';

export function awsPublisher(): Publish {
  return async ({ name, destination }, messages) => {
    if (destination === undefined) throw new Error(`route ${name} has no topicArn`);
    await publishToTopic(destination, messages);
  };
}
