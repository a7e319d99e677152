import { randomBytes } from 'node:crypto';
import pMap from 'p-map';
import { withLogSlots } from '../collect/logs/pace.ts';
import { runIdAt } from '../evidence/layout.ts';
import { chunk } from '../lists.ts';
import { sha256 } from '../sha256.ts';
import { parseStored, putOnce, type Store } from '../store/store.ts';
import type { DiscoverJob } from './job.ts';
import { planSchema, workKeys, type Batch, type Plan } from './records.ts';
import { loadState } from './state.ts';

const BATCH_SIZE = 20;
const WRITES_IN_FLIGHT = 16;

/** The first stage: finds the clusters and divides them into batches. A run that is not the newest gets none. */
export async function discover(
  job: DiscoverJob,
  startedAt: Date,
  deadline?: number,
): Promise<Pick<Plan, 'runId' | 'batchKeys'>> {
  const { fleet, stateStore } = job;
  const runId = runIdAt(startedAt);
  const log = job.log.child({ run: runId });
  const { head, ledger } = (await loadState(job, runId)).state;
  if (head && head.runId >= runId) return { runId, batchKeys: [] };

  const from = new Date().toISOString();
  const { members, ...scope } = await fleet.discover(deadline);
  const listing = { from, to: new Date().toISOString() };
  for (const failure of scope.failures) log.warn('could not list clusters', failure);
  log.info('discovered', { clusters: members.length });

  const lastRead = new Map(ledger.clusters.map((cluster) => [cluster.id, cluster.lastRead]));
  const assignments = members.map((member) => ({
    ...member,
    lastRead: lastRead.get(member.cluster.id) ?? {},
  }));
  const attempt = randomBytes(4).toString('hex');
  const batchKeys = await pMap(
    withLogSlots(chunk(assignments, BATCH_SIZE)),
    async (batchMembers, index) => {
      const batch: Batch = { schemaVersion: 1, runId, members: batchMembers };
      const key = workKeys.batch(runId, attempt, index);
      await stateStore.put(key, JSON.stringify(batch));
      return key;
    },
    { concurrency: WRITES_IN_FLIGHT },
  );
  const plan: Plan = {
    schemaVersion: 1,
    runId,
    startedAt: startedAt.toISOString(),
    scope,
    listing,
    batchKeys,
  };
  const planKey = workKeys.plan(runId);
  return parseStored(
    await putOnce(stateStore, planKey, Buffer.from(JSON.stringify(plan))),
    planSchema,
    stateStore.locate(planKey),
  );
}

/** The batches as a Distributed Map reads them: a bare JSON array. */
export async function writeBatchList(
  stateStore: Store,
  { runId, batchKeys }: Pick<Plan, 'runId' | 'batchKeys'>,
): Promise<string> {
  const body = JSON.stringify(batchKeys.map((batchKey) => ({ batchKey })));
  // Named by its content, so that a repeated run, which has no batches, does not get the first one's.
  const key = workKeys.batchList(runId, sha256(body).slice(0, 12));
  await stateStore.put(key, body);
  return key;
}
