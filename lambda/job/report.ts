import { routesOf } from '../config/alerting.ts';
import type { Config } from '../config/config.ts';
import { kindOf } from '../evaluate/registry.ts';
import { unique } from '../lists.ts';
import { manifestSchema } from '../model/manifest.ts';
import { runReportSchema, type RunReport } from '../model/run-report.ts';
import { deliver } from '../publish/deliver.ts';
import { clusterMetrics, completionMetric, recheckMetrics, runMetrics } from '../publish/metrics.ts';
import { requireJson } from '../store/store.ts';
import { commit, suppressionNotes, type Committed } from './commit.ts';
import { gatherAudits } from './gather.ts';
import type { ReportJob } from './job.ts';
import { planSchema, workKeys } from './records.ts';
import { loadState, saveState, type LoadedState } from './state.ts';

/** Only overlapping runs compete for the state, so a few tries are plenty. */
const MAX_WRITE_ATTEMPTS = 5;

export interface Reported {
  report: RunReport;
  reportKey: string;
}

/**
 * The last stage, and the only one that writes state: store, commit, publish, clear. A failure at any
 * point loses nothing, since the next run takes up what was not cleared. Undefined if a newer run has committed.
 */
export async function report(job: ReportJob, runId: string): Promise<Reported | undefined> {
  const log = job.log.child({ run: runId });
  const committed = await commitOnce(job, runId);
  if (!committed) {
    log.warn('a newer run has been committed, so this one changes nothing');
    return undefined;
  }
  const { report: runReport, reportKey, state } = committed;
  if (committed.isRepeat && state.outbox.length === 0) {
    log.info('this run has been reported already');
    return { report: runReport, reportKey };
  }

  for (const warning of [...runReport.warnings, ...suppressionNotes(runReport)]) log.warn(warning);
  for (const line of metricsOf(runReport, job.config)) job.emitMetrics(line);
  const { done, held, failures, refusals } = await deliver(
    state.outbox,
    routesOf(job.config),
    job.publish,
    job.whyUnreceived,
  );
  for (const notice of [...held, ...refusals]) log.warn(notice);
  if (done.size > 0) await clear(job, runId, committed, done, refusals);
  if (failures.length > 0)
    throw new Error(
      `the run is stored, but some alerts were not sent; the next run sends them. ${failures.join('; ')}`,
    );
  // The heartbeat is the schedule's: a recheck must not hide that it has stopped.
  if (!runReport.recheck) job.emitMetrics(completionMetric(runReport.fleet));
  log.info('reported', { sent: done.size });
  return { report: runReport, reportKey };
}

function metricsOf(runReport: RunReport, { perClusterMetrics, alertAt }: Config): string[] {
  if (runReport.recheck) return recheckMetrics(runReport);
  return [...runMetrics(runReport, kindOf), ...(perClusterMetrics ? clusterMetrics(runReport, alertAt) : [])];
}

async function commitOnce(
  job: ReportJob,
  runId: string,
): Promise<(Committed & { isRepeat: boolean }) | undefined> {
  for (let attempt = 1; attempt <= MAX_WRITE_ATTEMPTS; attempt++) {
    const loaded = await loadState(job, runId);
    const { head } = loaded.state;
    if (head && head.runId > runId) return undefined;
    if (head?.runId === runId) {
      const reportKey = (await requireJson(job.store, head.key, manifestSchema)).report.key;
      // After a try of this call's own, the write may have worked and only its answer been lost.
      return {
        ...loaded,
        report: await requireJson(job.store, reportKey, runReportSchema),
        reportKey,
        isRepeat: attempt === 1,
      };
    }
    if (loaded.version === undefined && !loaded.trouble) {
      // Before the first evidence, so that evidence with no state always means that the state was lost.
      loaded.version = await saveState(job.stateStore, loaded.state, loaded);
      if (loaded.version === undefined) continue;
    }
    const plan = await requireJson(job.stateStore, workKeys.plan(runId), planSchema);
    const committed = await commit(job, plan, await gatherAudits(job.stateStore, plan), loaded);
    if (committed) return { ...committed, isRepeat: false };
  }
  throw new Error('other runs kept changing the state');
}

async function clear(
  job: ReportJob,
  runId: string,
  committed: LoadedState,
  done: Set<string>,
  refused: string[],
): Promise<void> {
  let loaded = committed;
  for (let attempt = 1; attempt <= MAX_WRITE_ATTEMPTS && !loaded.trouble; attempt++) {
    const outbox = loaded.state.outbox.filter(({ id }) => !done.has(id));
    const refusals = unique([...(loaded.state.refusals ?? []), ...refused]);
    if ((await saveState(job.stateStore, { ...loaded.state, outbox, refusals }, loaded)) !== undefined)
      return;
    loaded = await loadState(job, runId);
  }
  throw new Error(
    'the alerts were sent, but could not be cleared from the state, so the next run sends them again',
  );
}
