import type { RunReport } from '../../model/run-report.ts';
import { isRecheck } from '../layout.ts';
import { ClusterHistory } from './cluster-history.ts';
import { FindingHistory } from './finding-history.ts';
import type { Report } from './model.ts';
import { Spans } from './spans.ts';

type Folded = Omit<
  Report,
  | 'schemaVersion'
  | 'generatedAt'
  | 'period'
  | 'scope'
  | 'integrity'
  | 'controls'
  | 'headFrom'
  | 'runs'
  | 'complete'
  | 'noEvidence'
  | 'problems'
  | 'missedRuns'
>;
type Scope = RunReport['scope'];

/** Takes runs one at a time, newest first, and keeps only what the report will show. */
export class Fold {
  readonly findings = new FindingHistory();
  readonly #clusters = new ClusterHistory();
  readonly #listed = new Spans<Scope['listed'][number]>(({ account, region }) => [account, region]);
  readonly #unreached = new Spans<Scope['failures'][number]>(({ account, region }) => [account, region]);
  readonly #exclusions = new Spans<Scope['excluded'][number]>(({ id, reason }) => [id, reason]);
  readonly #suppressions = new Spans<RunReport['suppressions'][number]>(({ matches, ...rest }) => rest);
  readonly #warnings = new Spans<{ warning: string }>(({ warning }) => warning);
  readonly #changes: Report['configurationChanges'] = [];
  readonly #rechecks: NonNullable<Report['rechecks']> = [];
  #asOf: Report['asOf'] = null;

  add(run: RunReport): void {
    const { runId, startedAt, fleet, toolVersion, scheduleMinutes, scope } = run;
    this.findings.add(run, this.#asOf === null);
    // The fleet is as the newest whole run saw it, but for the clusters that have been rechecked since.
    const isCurrent = this.#asOf === null || isRecheck(this.#asOf.runId);
    if (isCurrent) this.#asOf = { runId, startedAt, fleet, toolVersion, scheduleMinutes };
    this.#clusters.add(run, isCurrent);
    if (run.recheck) this.#rechecks.push({ runId, startedAt, clusters: run.clusters.map(({ id }) => id) });
    this.#listed.add(scope.listed, startedAt);
    this.#unreached.add(scope.failures, startedAt);
    this.#exclusions.add(scope.excluded, startedAt);
    this.#suppressions.add(run.suppressions, startedAt);
    this.#warnings.add(
      run.warnings.map((warning) => ({ warning })),
      startedAt,
    );
    for (const change of run.configurationChanges) this.#changes.push({ ...change, seenAt: startedAt });
  }

  result(): Folded {
    const findings = this.findings.all();
    return {
      asOf: this.#asOf,
      ...(this.#rechecks.length > 0 && { rechecks: this.#rechecks }),
      clusters: this.#clusters.all(findings),
      findings,
      listed: this.#listed.all(),
      unreached: this.#unreached.all(),
      exclusions: this.#exclusions.all(),
      suppressions: this.#suppressions.all(),
      configurationChanges: this.#changes,
      warnings: this.#warnings.all(),
    };
  }
}
