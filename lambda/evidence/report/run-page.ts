import { worstFirst } from '../../model/finding.ts';
import type { Link } from '../../model/manifest.ts';
import type { RunReport } from '../../model/run-report.ts';
import type { Store } from '../../store/store.ts';
import { isRecheck } from '../layout.ts';
import { committedRuns, withReports, type Step } from './committed-runs.ts';
import { controlsOf } from './controls.ts';
import { Fold } from './fold.ts';
import { renderHtml } from './html/page.ts';
import { NOT_VERIFIED } from './integrity.ts';
import type { Problem, ReportedFinding } from './model.ts';

/** A page is stored with every run, and is opened on a phone. */
const MOST_ROWS = 1000;

/** The page of a run that is about to be committed. A retry gives the same bytes, so it is stored once. */
export async function renderRunPage(store: Store, run: RunReport, previous: Link | null): Promise<string> {
  const fold = new Fold();
  const problems: Problem[] = [];
  const runs = { committed: 1, read: 1, missed: 0 };
  const now = new Date(run.startedAt);
  fold.add(run);
  if (run.recheck && previous)
    for await (const { report, problem } of withReports(store, backToWholeRun(store, previous, now), now)) {
      if (report) fold.add(report);
      if (problem) problems.push(problem);
      runs.committed++;
      runs.read += Number(report !== undefined);
    }
  const folded = fold.result();
  const { findings, configurationChanges: changes } = folded;
  const shown = new Set(findings.toSorted(newsFirst).slice(0, MOST_ROWS));
  const from = folded.asOf?.startedAt ?? run.startedAt;
  return renderHtml({
    ...folded,
    schemaVersion: 1,
    generatedAt: run.startedAt,
    period: { kind: 'run', from, to: from },
    scope: null,
    integrity: NOT_VERIFIED,
    controls: controlsOf(NOT_VERIFIED),
    headFrom: 'state',
    runs,
    complete: problems.length === 0,
    noEvidence: null,
    problems,
    missedRuns: [],
    findings: findings.filter((finding) => shown.has(finding)),
    configurationChanges: changes.slice(0, MOST_ROWS),
    ...(Math.max(findings.length, changes.length) > MOST_ROWS && {
      abridged: { runId: run.runId, rows: MOST_ROWS, findings: findings.length, changes: changes.length },
    }),
  });
}

async function* backToWholeRun(store: Store, link: Link, now: Date): AsyncGenerator<Step> {
  for await (const step of committedRuns(store, { at: 'link', link }, now, link.runId)) {
    yield step;
    if (!isRecheck(step.runId)) return;
  }
}

/** The worst first and, among equals, what this run's alerts are about. */
function newsFirst(a: ReportedFinding, b: ReportedFinding): number {
  return worstFirst(a, b) || Number(a.change === 'unchanged') - Number(b.change === 'unchanged');
}
