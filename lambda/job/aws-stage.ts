import type { Config } from '../config/config.ts';
import { homeRegionOf } from '../config/home-region.ts';
import { createLogger } from '../log.ts';
import type { Catalogue } from '../products/schema.ts';
import { openStores } from '../store/open-stores.ts';
import type { Stage } from './job.ts';

export interface AwsStage extends Stage {
  homeRegion: string | undefined;
}

/** `source` names where the configuration came from, for error messages. */
export async function awsStage(config: Config, catalogue: Catalogue, source: string): Promise<AwsStage> {
  const homeRegion = await homeRegionOf(config);
  const stores = await openStores(config, source, () => Promise.resolve(homeRegion));
  return { ...stores, config, catalogue, homeRegion, log: createLogger() };
}
