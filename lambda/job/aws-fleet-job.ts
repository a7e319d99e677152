import type { Config } from '../config/config.ts';
import { eksFleet } from '../fleet/eks-fleet.ts';
import { createLogger } from '../log.ts';
import { homeRegionOf, openStores } from './aws-stores.ts';
import type { FleetJob } from './job.ts';

/** `source` names where the configuration came from, for error messages. */
export async function awsFleetJob(config: Config, source: string): Promise<FleetJob> {
  return {
    ...(await openStores(config, source)),
    config,
    fleet: eksFleet(config, await homeRegionOf(config)),
    log: createLogger(),
  };
}
