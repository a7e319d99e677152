import { STSClient } from '@aws-sdk/client-sts';
import { configuredRegion, regionOfArn } from '../aws.ts';
import { required, type Config } from '../config/config.ts';
import type { Stores } from '../drift/state.ts';
import { openStore } from '../evidence/store.ts';

export async function homeRegionOf(config: Config): Promise<string | undefined> {
  return (
    (await configuredRegion(new STSClient())) ??
    (config.topicArn && regionOfArn(config.topicArn)) ??
    (config.regions === 'all' ? undefined : config.regions?.[0])
  );
}

/** `source` names where the configuration came from, for error messages. */
export async function openStores(config: Config, source: string): Promise<Stores> {
  const location = required(config, 'store', source);
  const region = [location, config.stateStore].some((each) => each?.startsWith('s3://'))
    ? await homeRegionOf(config)
    : undefined;
  const store = await openStore(location, region);
  return {
    store,
    stateStore: config.stateStore === undefined ? store : await openStore(config.stateStore, region),
  };
}
