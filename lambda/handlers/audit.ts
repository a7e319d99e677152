import type { Context } from 'aws-lambda';
import * as z from 'zod';
import { DEPLOYED, deployedConfig } from '../config/deployed.ts';
import type { Checkup } from '../doctor/checkup.ts';
import { isTask } from '../doctor/protocol.ts';
import { checkBatch } from '../doctor/tasks.ts';
import { auditBatch } from '../job/audit-batch.ts';
import { awsFleetJob } from '../job/aws-fleet-job.ts';

/** Kept back from the clusters, so that a slow one cannot cost the batch its results. */
const TIME_TO_STORE_MS = 30_000;

const eventSchema = z.object({ batchKey: z.string() });

export async function handler(event: unknown, context: Context): Promise<Checkup[] | undefined> {
  const remainingMs = context.getRemainingTimeInMillis();
  const deadline = Date.now() + remainingMs - Math.min(TIME_TO_STORE_MS, remainingMs / 4);
  const job = await awsFleetJob(deployedConfig(), DEPLOYED.config);
  if (isTask(event)) return checkBatch(job, event);
  await auditBatch(job, eventSchema.parse(event).batchKey, deadline);
  return undefined;
}
