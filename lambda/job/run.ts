import pMap from 'p-map';
import { messageOf } from '../errors.ts';
import type { RunReport } from '../evidence/run-report.ts';
import { auditBatch } from './audit-batch.ts';
import { discover } from './discover.ts';
import type { Job } from './job.ts';
import { report } from './report.ts';

const BATCHES_IN_FLIGHT = 4;

/** The three stages in one process. */
export async function runJob(job: Job, startedAt: Date, auditDeadline = Infinity): Promise<RunReport> {
  const { runId, batchKeys } = await discover(job, startedAt);
  await pMap(
    batchKeys,
    (batchKey) =>
      auditBatch(job, batchKey, auditDeadline).catch((error: unknown) => {
        job.log.error({ run: runId, batchKey, error: messageOf(error) }, 'a batch failed');
      }),
    { concurrency: BATCHES_IN_FLIGHT },
  );
  return report(job, runId);
}
