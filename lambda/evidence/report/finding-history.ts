import { worstFirst } from '../../model/finding.ts';
import { briefOf, type Closed, type Tracked } from '../../model/ledger.ts';
import { findingsOf, type RunReport } from '../../model/run-report.ts';
import type { ReportedFinding } from './model.ts';

/** What is open after the newest run, and what any run closed. Runs are added newest first. */
export class FindingHistory {
  readonly #findings = new Map<string, ReportedFinding>();
  /** By the start of the run that last saw them, which alone has their full text. */
  readonly #undescribed = new Map<string, ReportedFinding[]>();

  add(run: RunReport, isNewest: boolean): void {
    if (isNewest)
      for (const open of run.ledger.open) this.#keep(open, { status: 'open', change: open.change });
    for (const closed of run.closed) {
      const { outcome, noLongerSeen, closedAt, firstSeen } = closed;
      // A run can close what a recheck opened after that run had started.
      const seconds = Math.max(0, Math.round((Date.parse(closedAt) - Date.parse(firstSeen)) / 1000));
      this.#keep(closed, {
        status: outcome,
        noLongerSeen,
        closedAt,
        secondsToResolve: outcome === 'resolved' ? seconds : undefined,
      });
    }
    this.describeFrom(run);
  }

  describeFrom(run: RunReport): void {
    const waiting = this.#undescribed.get(run.startedAt);
    if (!waiting) return;
    const details = new Map(
      findingsOf(run).map(({ id, cause, impact, evidence, fix, product }) => [
        id,
        { cause, impact, evidence, fix, product },
      ]),
    );
    for (const finding of waiting) finding.detail = details.get(finding.id);
    this.#undescribed.delete(run.startedAt);
  }

  /** When the runs started that would describe the rest. */
  wanted(): Set<string> {
    return new Set(this.#undescribed.keys());
  }

  all(): ReportedFinding[] {
    return [...this.#findings.values()].sort(worstFirst);
  }

  #keep(
    tracked: Tracked | Closed,
    fate: Pick<ReportedFinding, 'status' | 'noLongerSeen' | 'change' | 'closedAt' | 'secondsToResolve'>,
  ): void {
    const { id, place, suppressed, firstSeen, lastSeen } = tracked;
    // After a rebuilt state a run can close again what the one before it closed.
    const key = `${id} ${firstSeen}`;
    if (this.#findings.has(key)) return;
    const finding = { ...briefOf(tracked), place, suppressed, firstSeen, lastSeen, ...fate };
    this.#findings.set(key, finding);
    const waiting = this.#undescribed.get(lastSeen);
    if (waiting) waiting.push(finding);
    else this.#undescribed.set(lastSeen, [finding]);
  }
}
