import { isSpare } from '../config/alerting.ts';
import { requireDestinations } from '../config/config.ts';
import { kmsSigner } from '../evidence/kms-signer.ts';
import { awsPublisher, whyUnreceived } from '../publish/registry.ts';
import type { AwsStage } from './aws-stage.ts';
import type { ReportJob } from './job.ts';
import { requireKnownRules } from './severities.ts';

/** `source` names where the configuration came from, for error messages. */
export function awsReportJob(
  stage: AwsStage,
  source: string,
  emitMetrics: ReportJob['emitMetrics'],
): ReportJob {
  const { config, homeRegion } = stage;
  requireDestinations(config, source);
  requireKnownRules(config, source);
  const signer = config.signingKeyArn === undefined ? undefined : kmsSigner(config.signingKeyArn);
  return {
    ...stage,
    publish: awsPublisher(config, homeRegion),
    whyUnreceived: (route) => whyUnreceived(route, isSpare(route, config)),
    signer,
    emitMetrics,
  };
}
