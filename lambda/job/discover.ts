import pMap from 'p-map';
import { STATE_KEY, stateSchema } from '../drift/state.ts';
import { getJson } from '../evidence/store.ts';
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
  const [{ members: found, ...scope }, state] = await Promise.all([
    fleet.discover(),
    getJson(store, STATE_KEY, stateSchema),
  ]);
  const members = found.map((member) => ({
    ...member,
    lastSnapshotKey: state?.snapshotKeys[member.cluster.id],
  }));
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
