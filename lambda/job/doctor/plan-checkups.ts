import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { withLogSlots } from '../../collect/logs/pace.ts';
import { chunk } from '../../lists.ts';
import type { DiscoverJob } from '../job.ts';
import { DOCTOR_FOLDER, planTaskSchema, type PlanAnswer } from './protocol.ts';

/** All of a batch are checked at once, so it lasts as long as its slowest cluster. */
const CLUSTERS_PER_BATCH = 10;
const FAILURES_PER_BATCH = 500;
const WRITES_IN_FLIGHT = 16;

/** In the discover function. Failures go into batches too, so that the answer stays small whatever is wrong. */
export async function planCheckups({ fleet, stateStore }: DiscoverJob, event: unknown): Promise<PlanAnswer> {
  planTaskSchema.parse(event);
  const { members, failures, excluded } = await fleet.discover();
  const folder = `${DOCTOR_FOLDER}${randomUUID()}/`;
  const batches = await pMap(
    [
      ...chunk(failures, FAILURES_PER_BATCH).map((some) => ({ members: [], failures: some })),
      ...withLogSlots(chunk(members, CLUSTERS_PER_BATCH)).map((some) => ({ members: some, failures: [] })),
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
