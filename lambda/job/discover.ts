import pMap from 'p-map';
import { chunk } from '../lists.ts';
import type { Job } from './job.ts';
import { keys, runIdAt, type Batch, type Plan } from './records.ts';

const BATCH_SIZE = 20;
const WRITES_IN_FLIGHT = 16;

/** The first stage: finds the clusters and divides them into batches. */
export async function discover(
  { fleet, store, log }: Pick<Job, 'fleet' | 'store' | 'log'>,
  startedAt: Date,
): Promise<Plan> {
  const runId = runIdAt(startedAt);
  const { members, ...scope } = await fleet.discover();
  for (const failure of scope.failures) log.warn({ run: runId, ...failure }, 'could not list clusters');
  log.info({ run: runId, clusters: members.length }, 'discovered');

  const batchKeys = await pMap(
    chunk(members, BATCH_SIZE),
    async (batchMembers, index) => {
      const batch: Batch = { schemaVersion: 1, runId, members: batchMembers };
      await store.put(keys.batch(runId, index), JSON.stringify(batch));
      return keys.batch(runId, index);
    },
    { concurrency: WRITES_IN_FLIGHT },
  );
  const plan: Plan = { schemaVersion: 1, runId, startedAt: startedAt.toISOString(), scope, batchKeys };
  await store.put(keys.plan(runId), JSON.stringify(plan));
  return plan;
}
