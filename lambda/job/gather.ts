import pMap from 'p-map';
import { unreachableSnapshot } from '../model/snapshot/snapshot.ts';
import { getJson, requireJson, type Store } from '../store/store.ts';
import { batchResultSchema, batchSchema, workKeys, type ClusterAudit, type Plan } from './records.ts';

const READS_IN_FLIGHT = 16;

/** An audit for every cluster of the plan. A batch that left none has its clusters reported as not audited. */
export async function gatherAudits(stateStore: Store, plan: Plan): Promise<ClusterAudit[]> {
  const batches = await pMap(
    plan.batchKeys,
    async (batchKey): Promise<ClusterAudit[]> => {
      const result = await getJson(stateStore, workKeys.batchResult(batchKey), batchResultSchema);
      if (result) return result.audits;
      const { members } = await requireJson(stateStore, batchKey, batchSchema);
      // The report function has no other use for the rules, so they are not part of its start-up.
      const { evaluate } = await import('../evaluate/evaluate.ts');
      const unreachable = { reason: 'not-audited', error: 'its batch crashed or timed out' } as const;
      return members.map(({ cluster }) => ({
        result: evaluate(unreachableSnapshot(cluster, unreachable, new Date(plan.startedAt)), []),
        lastRead: {},
        configurationChanges: [],
        weakened: [],
      }));
    },
    { concurrency: READS_IN_FLIGHT },
  );
  return batches.flat();
}
