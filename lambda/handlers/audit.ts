import type { Context } from 'aws-lambda';
import * as z from 'zod';
import { DEPLOYED, deployedConfig } from '../config/deployed.ts';
import type { Checkup } from '../doctor/checkup.ts';
import { isTask } from '../doctor/protocol.ts';
import { checkBatch } from '../doctor/tasks.ts';
import { auditBatch } from '../job/audit-batch.ts';
import { awsFleetJob } from '../job/aws-fleet-job.ts';
import { deadlineOf } from '../job/deadline.ts';

const eventSchema = z.object({ batchKey: z.string() });

export async function handler(event: unknown, context: Context): Promise<Checkup[] | undefined> {
  const deadline = deadlineOf(context);
  const job = await awsFleetJob(deployedConfig(), DEPLOYED.config);
  if (isTask(event)) return checkBatch(job, event);
  await auditBatch(job, eventSchema.parse(event).batchKey, deadline);
  return undefined;
}
