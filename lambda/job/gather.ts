import pMap from 'p-map';
import { getJson, requireJson, type Store } from '../evidence/store.ts';
import { evaluate } from '../rules/evaluate.ts';
import type { ClusterResult } from '../rules/result.ts';
import { unreachableSnapshot } from '../snapshot/snapshot.ts';
import { batchResultSchema, batchSchema, keys, type Plan } from './records.ts';

const READS_IN_FLIGHT = 16;

/** A result for every cluster of the plan. A batch that left none has its clusters reported as not audited. */
export async function gatherResults(store: Store, plan: Plan): Promise<ClusterResult[]> {
  const batches = await pMap(
    plan.batchKeys,
    async (batchKey) => {
      const result = await getJson(store, keys.batchResult(batchKey), batchResultSchema);
      if (result) return result.clusters;
      const { members } = await requireJson(store, batchKey, batchSchema);
      const unreachable = { reason: 'not-audited', error: 'its batch crashed or timed out' } as const;
      return members.map(({ cluster }) =>
        evaluate(unreachableSnapshot(cluster, unreachable, new Date(plan.startedAt))),
      );
    },
    { concurrency: READS_IN_FLIGHT },
  );
  return batches.flat();
}
