import type { Context } from 'aws-lambda';
import * as z from 'zod';
import { DEPLOYED, deployedConfig } from '../config/deployed.ts';
import { auditBatch } from '../job/audit-batch.ts';
import { awsFleetJob } from '../job/aws-fleet-job.ts';

/** Kept back from the clusters, so that a slow one cannot cost the batch its results. */
const TIME_TO_STORE_MS = 30_000;

const eventSchema = z.object({ batchKey: z.string() });

export async function handler(event: unknown, context: Context): Promise<void> {
  const remainingMs = context.getRemainingTimeInMillis();
  const deadline = Date.now() + remainingMs - Math.min(TIME_TO_STORE_MS, remainingMs / 4);
  await auditBatch(
    await awsFleetJob(deployedConfig(), DEPLOYED.config),
    eventSchema.parse(event).batchKey,
    deadline,
  );
}
