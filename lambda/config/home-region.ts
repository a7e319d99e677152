import { STSClient } from '@aws-sdk/client-sts';
import { configuredRegion, regionOfArn } from '../aws.ts';
import type { Config } from './config.ts';

export async function homeRegionOf(config: Config): Promise<string | undefined> {
  return (
    (await configuredRegion(new STSClient())) ??
    (config.topicArn && regionOfArn(config.topicArn)) ??
    (config.regions === 'all' ? undefined : config.regions?.[0])
  );
}
