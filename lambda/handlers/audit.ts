import type { Context } from 'aws-lambda';
import * as z from 'zod';
import { DEPLOYED, deployedConfig } from '../config/deployed.ts';
import { allowDistantEndpoints } from '../connections.ts';
import { fleetAccess } from '../discover/access.ts';
import { auditBatch } from '../job/audit-batch.ts';
import { awsStage } from '../job/aws-stage.ts';
import { eksCollection } from '../job/collect-member.ts';
import { deadlineOf } from '../job/deadline.ts';
import { checkBatch } from '../job/doctor/check-batch.ts';
import type { Checkup } from '../job/doctor/checkup.ts';
import { isTask } from '../job/doctor/protocol.ts';
import { deployedCatalogue } from '../products/deployed.ts';

allowDistantEndpoints();

const eventSchema = z.object({ batchKey: z.string() });

export async function handler(event: unknown, context: Context): Promise<Checkup[] | undefined> {
  const deadline = deadlineOf(context);
  const stage = await awsStage(deployedConfig(), deployedCatalogue(), DEPLOYED.config);
  const access = fleetAccess(stage.config, stage.homeRegion);
  if (isTask(event)) return checkBatch(access, stage, event);
  const job = { ...stage, fleet: eksCollection(access, stage.catalogue) };
  await auditBatch(job, eventSchema.parse(event).batchKey, { deadline });
  return undefined;
}
