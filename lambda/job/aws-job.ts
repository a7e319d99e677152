import { STSClient } from '@aws-sdk/client-sts';
import { configuredRegion, regionOfArn } from '../aws.ts';
import { required, type Config } from '../config/config.ts';
import { openStore } from '../evidence/store.ts';
import { eksFleet } from '../fleet/eks-fleet.ts';
import { createLogger } from '../log.ts';
import { snsPublisher } from '../publish/sns.ts';
import type { Job } from './job.ts';

/** `source` names where the configuration came from, for error messages. */
export async function awsJob(config: Config, source: string, emitMetrics: Job['emitMetrics']): Promise<Job> {
  const store = required(config, 'store', source);
  const topicArn = required(config, 'topicArn', source);
  const homeRegion = (await configuredRegion(new STSClient())) ?? regionOfArn(topicArn);
  return {
    config,
    store: await openStore(store, homeRegion),
    fleet: eksFleet(config, homeRegion),
    publish: snsPublisher(topicArn),
    emitMetrics,
    log: createLogger(),
  };
}
