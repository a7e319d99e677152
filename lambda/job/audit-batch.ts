import pMap from 'p-map';
import { messageOf } from '../errors.ts';
import { getJson, requireJson } from '../evidence/store.ts';
import type { Member } from '../fleet/fleet.ts';
import { evaluate } from '../rules/evaluate.ts';
import type { ClusterResult } from '../rules/result.ts';
import { snapshotSchema, unreachableSnapshot } from '../snapshot/snapshot.ts';
import type { Job } from './job.ts';
import { batchSchema, keys, type BatchResult } from './records.ts';

const CLUSTERS_IN_FLIGHT = 10;
const TIME_PER_CLUSTER_MS = 90_000;

type AuditJob = Pick<Job, 'fleet' | 'store' | 'log'>;

/** The second stage. No cluster is talked to after `deadline`, in milliseconds since the epoch. */
export async function auditBatch(job: AuditJob, batchKey: string, deadline = Infinity): Promise<void> {
  const { runId, members } = await requireJson(job.store, batchKey, batchSchema);
  const clusters = await pMap(members, (member) => auditCluster(job, runId, member, deadline), {
    concurrency: CLUSTERS_IN_FLIGHT,
  });
  const result: BatchResult = { schemaVersion: 1, clusters };
  await job.store.put(keys.batchResult(batchKey), JSON.stringify(result));
}

async function auditCluster(
  { fleet, store, log }: AuditJob,
  runId: string,
  member: Member,
  deadline: number,
): Promise<ClusterResult> {
  const notAudited = (error: unknown): ReturnType<typeof unreachableSnapshot> =>
    unreachableSnapshot(member.cluster, { reason: 'not-audited', error: messageOf(error) }, new Date());
  const last =
    member.lastSnapshotKey === undefined
      ? undefined
      : await getJson(store, member.lastSnapshotKey, snapshotSchema);
  const snapshot =
    Date.now() < deadline
      ? await fleet
          .collect(member, Math.min(deadline, Date.now() + TIME_PER_CLUSTER_MS), last)
          .catch(notAudited)
      : notAudited('the run was out of time before its turn came');
  await store.put(keys.snapshot(runId, member.cluster), JSON.stringify(snapshot));

  const result = evaluate(snapshot);
  log.info(
    { run: runId, cluster: result.id, status: result.status, findings: result.findings.length },
    'audited',
  );
  return result;
}
