import { seriesOf, type Reading, type Series, type Totals } from '../../snapshot/counters.ts';

/** One failure can be a client's own short timeout, or a race at install. */
export const SEVERAL = 3;

export interface CallCounts {
  /** Summed over the API server processes. */
  failed: number;
  answered: number;
  /** The series with the latest news, or else the one that failed most. */
  telling: Series;
}

export function callCounts(
  readings: readonly Reading[],
  type: Totals['type'],
  name: string,
): CallCounts | undefined {
  const all = readings.flatMap(({ series }) => seriesOf(series, type, name) ?? []);
  const [telling] = all.toSorted((a, b) => dateOf(b).localeCompare(dateOf(a)) || b.failed - a.failed);
  const sum = (key: 'failed' | 'answered'): number => all.reduce((total, series) => total + series[key], 0);
  return telling && { failed: sum('failed'), answered: sum('answered'), telling };
}

/** Answers clear a failure seen elsewhere only if they surely came later, so they get their earliest possible date. */
export function dateOf({ recent }: Series): string {
  return (recent?.failed === 0 ? recent.after : undefined) ?? recent?.at ?? '';
}

/**
 * Totals are history. Only growth, or never having been answered, says how a webhook is now.
 * `isShared`: a healthy namesake may be adding an answer to every failure.
 */
export function stateOf(
  { failed, answered, telling: { recent } }: CallCounts,
  isShared: boolean,
): 'failing' | 'mixed' | 'working' | 'idle' {
  if (failed === 0) return answered > 0 ? 'working' : 'idle';
  if (recent?.failed === 0) return 'working';
  if (recent && recent.failed >= SEVERAL && recent.failed * (isShared ? 2 : 1) > recent.answered)
    return 'failing';
  return failed >= SEVERAL && answered === 0 ? 'failing' : 'mixed';
}
