import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import * as z from 'zod';
import { requireJson } from '../evidence/store.ts';
import { memberSchema } from '../fleet/fleet.ts';
import { homeRegionOf } from '../job/aws-stores.ts';
import type { FleetJob } from '../job/job.ts';
import { chunk } from '../lists.ts';
import { scopeFailureSchema } from '../rules/reach/scope-unreachable.ts';
import { clusterChecker } from './check-cluster.ts';
import type { Checkup } from './checkup.ts';
import { explainScope } from './explain.ts';
import { batchTaskSchema, DOCTOR_FOLDER, planTaskSchema, type PlanAnswer } from './protocol.ts';

/** All of a batch are checked at once, so it lasts as long as its slowest cluster. */
const CLUSTERS_PER_BATCH = 10;
const FAILURES_PER_BATCH = 500;
const WRITES_IN_FLIGHT = 16;

const batchSchema = z.object({
  members: z.array(memberSchema).default([]),
  failures: z.array(scopeFailureSchema).default([]),
});

/** In the discover function. Failures go into batches too, so that the answer stays small whatever is wrong. */
export async function planCheckups({ fleet, stateStore }: FleetJob, event: unknown): Promise<PlanAnswer> {
  planTaskSchema.parse(event);
  const { members, failures, excluded } = await fleet.discover();
  const folder = `${DOCTOR_FOLDER}${randomUUID()}/`;
  const batches = await pMap(
    [
      ...chunk(failures, FAILURES_PER_BATCH).map((some) => ({ members: [], failures: some })),
      ...chunk(members, CLUSTERS_PER_BATCH).map((some) => ({ members: some, failures: [] })),
    ],
    async (batch, index) => {
      const batchKey = `${folder}${index}.json`;
      await stateStore.put(batchKey, JSON.stringify(batch));
      return { batchKey, size: batch.members.length + batch.failures.length };
    },
    { concurrency: WRITES_IN_FLIGHT },
  );
  return { batches, excluded: excluded.length };
}

/** In the audit function, whose identity and network are the ones in question. It writes nothing. */
export async function checkBatch({ config, stateStore }: FleetJob, event: unknown): Promise<Checkup[]> {
  const { members, failures } = await requireJson(
    stateStore,
    batchTaskSchema.parse(event).batchKey,
    batchSchema,
  );
  const check = clusterChecker(config, await homeRegionOf(config));
  return [...failures.map(explainScope), ...(await Promise.all(members.map(check)))];
}
