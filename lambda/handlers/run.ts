import type { Context } from 'aws-lambda';
import { configSchema } from '../config/config.ts';
import { validate } from '../input/validate.ts';
import { awsJob } from '../job/aws-job.ts';
import { runJob } from '../job/run.ts';

/** Kept back from the audits, so that slow clusters cannot cost the run its report. */
const TIME_TO_REPORT_MS = 60_000;

export async function handler(_event: unknown, context: Context): Promise<{ runId: string }> {
  const config = validate(configSchema, JSON.parse(process.env.AUDITOR_CONFIG ?? '{}'), 'AUDITOR_CONFIG');
  // Straight to standard output: console.log adds a prefix, and CloudWatch would not see the metrics.
  const job = await awsJob(config, 'AUDITOR_CONFIG', (line) => process.stdout.write(`${line}\n`));
  const remainingMs = context.getRemainingTimeInMillis();
  const { runId } = await runJob(
    job,
    new Date(),
    Date.now() + remainingMs - Math.min(TIME_TO_REPORT_MS, remainingMs / 4),
  );
  return { runId };
}
