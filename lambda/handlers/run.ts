import type { Context } from 'aws-lambda';
import { DEPLOYED, deployedConfig } from '../config/deployed.ts';
import { awsJob } from '../job/aws-job.ts';
import { runJob } from '../job/run.ts';

/** Kept back from the audits, so that slow clusters cannot cost the run its report. */
const TIME_TO_REPORT_MS = 60_000;

export async function handler(_event: unknown, context: Context): Promise<{ runId: string | undefined }> {
  // Straight to standard output: console.log adds a prefix, and CloudWatch would not see the metrics.
  const job = await awsJob(deployedConfig(), DEPLOYED.config, (line) => process.stdout.write(`${line}\n`));
  const remainingMs = context.getRemainingTimeInMillis();
  const reported = await runJob(
    job,
    new Date(),
    Date.now() + remainingMs - Math.min(TIME_TO_REPORT_MS, remainingMs / 4),
  );
  return { runId: reported?.report.runId };
}
