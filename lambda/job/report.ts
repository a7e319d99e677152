import { STATE_KEY, stateSchema, type State } from '../drift/state.ts';
import type { RunReport } from '../evidence/run-report.ts';
import { getJson, requireJson } from '../evidence/store.ts';
import { alertFor } from '../publish/alert.ts';
import { metricLines } from '../publish/metrics.ts';
import { scopeFinding } from '../rules/reach/scope-unreachable.ts';
import { TOOL_VERSION } from '../version.ts';
import { gatherResults } from './gather.ts';
import type { Job } from './job.ts';
import { keys, planSchema } from './records.ts';

/** The last stage: stores the run and publishes it. */
export async function report(
  { config, store, publish, emitMetrics, log }: Omit<Job, 'fleet'>,
  runId: string,
): Promise<RunReport> {
  const plan = await requireJson(store, keys.plan(runId), planSchema);
  const runReport: RunReport = {
    schemaVersion: 1,
    runId,
    startedAt: plan.startedAt,
    toolVersion: TOOL_VERSION,
    scope: plan.scope,
    scopeFindings: plan.scope.failures.map(scopeFinding),
    clusters: await gatherResults(store, plan),
  };
  await store.put(keys.report(runId), JSON.stringify(runReport));

  const earlier = await getJson(store, STATE_KEY, stateSchema);
  const reached = runReport.clusters.filter(({ status }) => status !== 'unreachable');
  const snapshotKeys = Object.fromEntries(
    reached.map((cluster) => [cluster.id, keys.snapshot(runId, cluster)]),
  );
  const state: State = { schemaVersion: 1, snapshotKeys: { ...earlier?.snapshotKeys, ...snapshotKeys } };
  await store.put(STATE_KEY, JSON.stringify(state));

  const alert = alertFor(runReport, config, store.locate(keys.report(runId)));
  if (alert) await publish(alert);
  // Last, so that RunCompleted is never counted for a run whose alert was lost.
  metricLines(runReport, config.name).forEach((line) => {
    emitMetrics(line);
  });
  log.info({ run: runId, alerted: alert !== undefined }, 'reported');
  return runReport;
}
