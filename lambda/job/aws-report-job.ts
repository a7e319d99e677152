import { requireDestinations, type Config } from '../config/config.ts';
import { kmsSigner } from '../evidence/kms-signer.ts';
import { createLogger } from '../log.ts';
import { awsPublisher } from '../publish/aws-publisher.ts';
import { homeRegionOf, openStores } from './aws-stores.ts';
import type { ReportJob } from './job.ts';

/** `source` names where the configuration came from, for error messages. */
export async function awsReportJob(
  config: Config,
  source: string,
  emitMetrics: ReportJob['emitMetrics'],
): Promise<ReportJob> {
  const stores = await openStores(config, source);
  requireDestinations(config, source);
  const signer = config.signingKeyArn === undefined ? undefined : kmsSigner(config.signingKeyArn);
  return {
    ...stores,
    config,
    publish: awsPublisher(config, await homeRegionOf(config)),
    signer,
    emitMetrics,
    log: createLogger(),
  };
}
