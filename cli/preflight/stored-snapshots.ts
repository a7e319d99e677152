import pMap from 'p-map';
import { InputError } from '../../lambda/errors.ts';
import { STATE_KEY } from '../../lambda/evidence/layout.ts';
import { clustersMatching } from '../../lambda/job/recheck.ts';
import type { KnownCluster } from '../../lambda/model/ledger.ts';
import { snapshotSchema, unreachableSnapshot, type Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { stateSchema } from '../../lambda/model/state.ts';
import { durationInWords } from '../../lambda/render/duration.ts';
import { getJson, type Stores } from '../../lambda/store/store.ts';

const READS_IN_FLIGHT = 16;

interface Selection {
  /** For a cluster's name or ARN. Each must match one. */
  patterns: string[] | undefined;
  maxAgeMs: number;
  now: Date;
}

/** Calls `judge` on the latest snapshot of each cluster. One that is stale or missing is passed as unreachable. */
export async function judgeStored<Result>(
  { store, stateStore }: Stores,
  { patterns = ['*'], maxAgeMs, now }: Selection,
  judge: (snapshot: Snapshot) => Result,
): Promise<{ results: Result[]; notes: string[] }> {
  const state = await getJson(stateStore, STATE_KEY, stateSchema);
  if (!state?.head) throw new InputError(`${stateStore.locate(STATE_KEY)}: no run has been stored yet`);
  const clusters = clustersMatching(patterns, state.ledger);

  const latest = async ({ lastRead, ...cluster }: KnownCluster): Promise<Snapshot> => {
    const snapshot =
      lastRead.cluster === undefined ? undefined : await getJson(store, lastRead.cluster, snapshotSchema);
    const age = snapshot ? now.getTime() - Date.parse(snapshot.collectedAt) : Infinity;
    if (snapshot && age <= maxAgeMs) return snapshot;
    const error = snapshot
      ? `its latest snapshot is stale: ${durationInWords(age)} old, and at most ${durationInWords(maxAgeMs)} is allowed`
      : 'it has no stored snapshot';
    return unreachableSnapshot(cluster, { reason: 'stale', error }, now);
  };
  const unlisted = state.ledger.open.filter(
    ({ place, suppressed }) => place.cluster === undefined && suppressed === undefined,
  );
  return {
    results: await pMap(clusters, async (cluster) => judge(await latest(cluster)), {
      concurrency: READS_IN_FLIGHT,
    }),
    notes: unlisted.map(({ summary }) => `${summary} Clusters there may be missing from this answer.`),
  };
}
