import type { MissedRuns } from './model.ts';

export interface Tick {
  /** In milliseconds since the epoch. */
  at: number;
  /** Unknown when the run's report was not read. */
  scheduleMinutes?: number;
}

/**
 * The runs that were due between neighbouring ticks, and within `from` and `to`. Ticks are newest
 * first. A run has half an interval of grace, since schedules jitter and a run takes time to commit.
 */
export function missedRuns(ticks: readonly Tick[], from: number, to: number): MissedRuns[] {
  let known = ticks.find(({ scheduleMinutes }) => scheduleMinutes !== undefined)?.scheduleMinutes;
  return ticks.flatMap((later, index) => {
    const earlier = ticks[index + 1];
    known = later.scheduleMinutes ?? known;
    if (!earlier || known === undefined) return [];
    // When the schedule changed in between, only the slower one is sure to have been missed.
    const interval = Math.max(known, earlier.scheduleMinutes ?? 0) * 60_000;
    const first = Math.max(1, Math.ceil((from - earlier.at) / interval));
    const last = Math.min(
      Math.round((later.at - earlier.at) / interval) - 1,
      Math.floor((to - earlier.at) / interval),
    );
    const due = (nth: number): string => new Date(earlier.at + nth * interval).toISOString();
    return last < first ? [] : { firstDue: due(first), lastDue: due(last), count: last - first + 1 };
  });
}
