import { randomBytes } from 'node:crypto';
import pMap from 'p-map';
import { withLogSlots } from '../collect/logs/pace.ts';
import { InputError } from '../errors.ts';
import { recheckIdAt, runIdAt } from '../evidence/layout.ts';
import { chunk } from '../lists.ts';
import type { Member } from '../model/fleet.ts';
import type { Ledger } from '../model/ledger.ts';
import { sha256 } from '../sha256.ts';
import { parseStored, putOnce, type Store } from '../store/store.ts';
import type { DiscoverJob } from './job.ts';
import { clustersMatching, narrowTo } from './recheck.ts';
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
  const runId = runIdAt(startedAt);
  const log = job.log.child({ run: runId });
  const { head, ledger } = (await loadState(job, runId)).state;
  if (head && head.runId >= runId) return { runId, batchKeys: [] };

  const from = new Date().toISOString();
  const { members, ...scope } = await job.fleet.discover(deadline);
  const listing = { from, to: new Date().toISOString() };
  for (const failure of scope.failures) log.warn('could not list clusters', failure);
  log.info('discovered', { clusters: members.length });
  return storePlan(
    job.stateStore,
    { runId, startedAt: startedAt.toISOString(), scope, listing },
    members,
    ledger,
  );
}

/** The first stage of a recheck. It takes only known clusters, so that whole runs alone say what the fleet is. */
export async function discoverAgain(
  job: DiscoverJob,
  patterns: string[],
  startedAt: Date,
  deadline?: number,
): Promise<Pick<Plan, 'runId' | 'batchKeys'>> {
  const { head, ledger } = (await loadState(job, runIdAt(startedAt))).state;
  if (!head) throw new InputError('no run has been stored yet, so there is nothing to recheck');
  const wanted = clustersMatching(patterns, ledger);
  const from = new Date().toISOString();
  const { members, missed } = narrowTo(wanted, await job.fleet.discover(deadline, wanted));
  const outline = {
    runId: recheckIdAt(startedAt, head.runId),
    startedAt: startedAt.toISOString(),
    recheck: { patterns, missed },
    scope: { listed: [], failures: [], excluded: [] },
    listing: { from, to: new Date().toISOString() },
  };
  return storePlan(job.stateStore, outline, members, ledger);
}

async function storePlan(
  stateStore: Store,
  outline: Omit<Plan, 'schemaVersion' | 'batchKeys'>,
  members: Member[],
  ledger: Ledger,
): Promise<Plan> {
  const { runId } = outline;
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
  const plan: Plan = { schemaVersion: 1, ...outline, batchKeys };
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
