import pLimit from 'p-limit';
import pMap from 'p-map';
import { messageOf } from '../errors.ts';
import { auditBatch } from './audit-batch.ts';
import { discover } from './discover.ts';
import type { Job } from './job.ts';
import { workKeys } from './records.ts';
import { report, type Reported } from './report.ts';

const BATCHES_IN_FLIGHT = 8;
/** Across all batches. It is enough to keep one process busy, and memory grows with it. */
const CLUSTERS_IN_FLIGHT = 30;

/** The three stages in one process. Undefined if a newer run has committed. */
export async function runJob(job: Job, startedAt: Date): Promise<Reported | undefined> {
  const { runId, batchKeys } = await discover(job, startedAt);
  try {
    await auditBatches(job, runId, batchKeys);
    return await report(job, runId);
  } finally {
    // Nothing reads the working files again, so a failure to tidy them is no failure of the run.
    const workFiles = [workKeys.plan(runId), ...batchKeys, ...batchKeys.map(workKeys.batchResult)];
    await pMap(workFiles, (key) => job.stateStore.remove(key).catch(() => undefined), {
      concurrency: BATCHES_IN_FLIGHT,
    });
  }
}

async function auditBatches(job: Job, runId: string, batchKeys: string[]): Promise<void> {
  const inTurn = pLimit(CLUSTERS_IN_FLIGHT);
  const audit = (batchKey: string): Promise<void> => auditBatch(job, batchKey, { inTurn });
  await pMap(
    batchKeys,
    (batchKey) =>
      audit(batchKey)
        .catch(() => audit(batchKey))
        .catch((error: unknown) => {
          job.log.error('a batch failed twice', { run: runId, batchKey, error: messageOf(error) });
        }),
    { concurrency: BATCHES_IN_FLIGHT },
  );
}
