import { seriesOf, type Reading, type Series, type Totals } from '../../snapshot/counters.ts';

/** One failure can be a client's own short timeout, or a race at install. */
export const SEVERAL = 3;

export interface CallCounts {
  /** Summed over the API server processes. */
  failed: number;
  answered: number;
  /** The series that moved last, or else the one that failed most. */
  telling: Series;
}

export function callCounts(
  readings: readonly Reading[],
  type: Totals['type'],
  name: string,
): CallCounts | undefined {
  const all = readings.flatMap(({ series }) => seriesOf(series, type, name) ?? []);
  const [telling] = all.toSorted(
    (a, b) => (b.recent?.at ?? '').localeCompare(a.recent?.at ?? '') || b.failed - a.failed,
  );
  const sum = (key: 'failed' | 'answered'): number => all.reduce((total, series) => total + series[key], 0);
  return telling && { failed: sum('failed'), answered: sum('answered'), telling };
}

/** Totals are history. Only growth, or never having been answered, says how a webhook is now. */
export function stateOf({
  failed,
  answered,
  telling: { recent },
}: CallCounts): 'failing' | 'mixed' | 'working' | 'idle' {
  if (failed === 0) return answered > 0 ? 'working' : 'idle';
  if (recent?.failed === 0) return 'working';
  if (recent && recent.failed >= SEVERAL && recent.failed > recent.answered) return 'failing';
  return failed >= SEVERAL && answered === 0 ? 'failing' : 'mixed';
}
