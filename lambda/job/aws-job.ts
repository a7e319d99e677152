import { requireDestinations, type Config } from '../config/config.ts';
import { kmsSigner } from '../evidence/kms-signer.ts';
import { eksFleet } from '../fleet/eks-fleet.ts';
import { createLogger } from '../log.ts';
import { awsPublisher } from '../publish/aws-publisher.ts';
import { homeRegionOf, openStores } from './aws-stores.ts';
import type { Job } from './job.ts';

/** `source` names where the configuration came from, for error messages. */
export async function awsJob(config: Config, source: string, emitMetrics: Job['emitMetrics']): Promise<Job> {
  const stores = await openStores(config, source);
  requireDestinations(config, source);
  const homeRegion = await homeRegionOf(config);
  return {
    ...stores,
    config,
    fleet: eksFleet(config, homeRegion),
    publish: awsPublisher(config, homeRegion),
    signer: config.signingKeyArn === undefined ? undefined : kmsSigner(config.signingKeyArn),
    emitMetrics,
    log: createLogger(),
  };
}
