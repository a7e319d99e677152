import { InputError } from '../../lambda/errors.ts';
import { loadState } from '../../lambda/job/state.ts';
import type { Incident } from '../../lambda/model/incident.ts';
import type { KnownCluster, Tracked } from '../../lambda/model/ledger.ts';
import { manifestSchema, type Manifest } from '../../lambda/model/manifest.ts';
import type { Message } from '../../lambda/model/message.ts';
import { runReportSchema, type RunReport } from '../../lambda/model/run-report.ts';
import { requireJson, type Store, type Stores } from '../../lambda/store/store.ts';

export interface LastRun {
  report: RunReport;
  /** The last run of the whole fleet. It is `report` itself, unless that is of a recheck. */
  full: RunReport;
  open: (Tracked & { cluster: KnownCluster | undefined })[];
  /** What is not yet delivered. Undefined if the state is lost or kept elsewhere, and the evidence stood in for it. */
  outbox: Message[] | undefined;
  incidents: Incident[];
  retentionDays: number;
}

/** A store with no run is refused: it is most likely a typing mistake, and no run would read a silence there. */
export async function lastRunIn(stores: Stores): Promise<LastRun> {
  const { store } = stores;
  const { state, trouble } = await loadState(stores, '');
  if (!state.head)
    throw new InputError(
      `${store.locate('')} holds no readable run; check the name, or wait for the first run`,
    );
  const manifest = await requireJson(store, state.head.key, manifestSchema);
  const report = await requireJson(store, manifest.report.key, runReportSchema);
  const clusters = new Map(report.ledger.clusters.map((cluster) => [cluster.id, cluster]));
  return {
    report,
    full: await lastFullRun(store, manifest, report),
    open: report.ledger.open.map((each) => ({ ...each, cluster: clusters.get(each.place.cluster ?? '') })),
    outbox: trouble ? undefined : state.outbox,
    incidents: state.incidents ?? [],
    retentionDays: manifest.retentionDays,
  };
}

async function lastFullRun(store: Store, { previous }: Manifest, report: RunReport): Promise<RunReport> {
  if (!report.recheck || !previous) return report;
  const manifest = await requireJson(store, previous.key, manifestSchema);
  return lastFullRun(store, manifest, await requireJson(store, manifest.report.key, runReportSchema));
}
