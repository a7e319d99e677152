import * as z from 'zod';
import { DEPLOYED, deployedConfig, deployedHub } from '../config/deployed.ts';
import { allowDistantEndpoints } from '../connections.ts';
import { awsReportJob } from '../job/aws-report-job.ts';
import { awsStage } from '../job/aws-stage.ts';
import { testAlertTaskSchema, type TestAlertAnswer } from '../job/doctor/protocol.ts';
import { report } from '../job/report.ts';
import { tryRoutes } from '../job/test-alert.ts';
import { deployedCatalogue } from '../products/deployed.ts';

allowDistantEndpoints();

const eventSchema = z.object({ runId: z.string() });

export async function handler(event: unknown): Promise<{ reportKey: string | undefined } | TestAlertAnswer> {
  const stage = await awsStage(deployedConfig(), deployedCatalogue(), DEPLOYED.config);
  // Straight to standard output: console.log adds a prefix, and CloudWatch would not see the metrics.
  const job = awsReportJob(stage, DEPLOYED.config, (line) => process.stdout.write(`${line}\n`));
  if (testAlertTaskSchema.safeParse(event).success) return tryRoutes(job.config, job.publish);
  return {
    reportKey: (await report({ ...job, hub: deployedHub() }, eventSchema.parse(event).runId))?.reportKey,
  };
}
