import {
  dateOf,
  isDown,
  isRunning,
  keepsLosingCalls,
  seriesOf,
  SEVERAL,
  startedAfter,
  type Counted,
  type Reading,
  type Series,
  type Tally,
} from '../../model/snapshot/counters.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import { wiringOf } from '../../model/snapshot/wiring.ts';

/** What one API server process has counted for one webhook. */
export interface Witness {
  reading: Reading;
  series: Series;
}

/** The totals are summed over the API server processes. */
export interface CallCounts extends Tally {
  state: 'failing' | 'mixed' | 'not-exercised' | 'working' | 'silent';
  witnesses: Witness[];
  /** The one that the state rests on. */
  telling: Witness;
}

export function witnessesOf(snapshot: Snapshot, { type, name }: Counted): Witness[] {
  return (ifRead(snapshot.counters) ?? []).flatMap((reading) => {
    const series = seriesOf(reading.series, type, name);
    return series ? [{ reading, series }] : [];
  });
}

/** `isShared`: a webhook of the same name adds to these counters. */
export function callCounts(snapshot: Snapshot, counted: Counted, isShared: boolean): CallCounts | undefined {
  const witnesses = witnessesOf(snapshot, counted).sort(
    ({ series: a }, { series: b }) => dateOf(b).localeCompare(dateOf(a)) || b.failed - a.failed,
  );
  const [latest] = witnesses;
  if (!latest) return undefined;
  const totals = sum(witnesses.map(({ series }) => series));
  const counts = { ...totals, witnesses, telling: latest };
  if (totals.failed === 0) return { ...counts, state: totals.answered > 0 ? 'working' : 'silent' };

  const wiring = wiringOf(snapshot, counted);
  const isRewired = ({ series }: Witness): boolean =>
    wiring !== undefined && wiring !== (series.wiringAtFailure ?? wiring);
  const failing = failingProcess(
    witnesses.filter((witness) => !isRewired(witness)),
    isShared,
  );
  if (failing) return { ...counts, state: 'failing', telling: failing };

  // No running process is failing by itself, so the latest news of any process decides.
  const { recent, mayBeHistory } = latest.series;
  if (recent?.failed === 0) return { ...counts, state: 'working' };
  if (keepsLosingCalls(latest.series) && !isRewired(latest)) return { ...counts, state: 'failing' };
  if (!isDown({ ...totals, recent }, isShared)) return { ...counts, state: 'mixed' };
  return { ...counts, state: isRewired(latest) ? 'not-exercised' : mayBeHistory ? 'mixed' : 'failing' };
}

/** The answers that one process gets say nothing of another, which may have no route to the webhook. */
function failingProcess(witnesses: Witness[], isShared: boolean): Witness | undefined {
  const isFailing = ({ series }: Witness): boolean =>
    keepsLosingCalls(series) || (isDown(series, isShared) && !series.mayBeHistory);
  const running = witnesses.filter(({ reading }) => isRunning(reading));
  const unanswered = running.filter(
    ({ series }) => series.failed > 0 && (series.recent ?? series).answered === 0 && !series.mayBeHistory,
  );
  const isSpreadOut = sum(unanswered.flatMap(({ series }) => series.recent ?? [])).failed >= SEVERAL;
  const succeedsAFailingOne = ({ reading }: Witness): boolean =>
    witnesses.some((old) => old.reading.ended && startedAfter(reading, old.reading) && isFailing(old));
  return running.find(isFailing) ?? unanswered.find((witness) => isSpreadOut || succeedsAFailingOne(witness));
}

function sum(tallies: Tally[]): Tally {
  return {
    failed: tallies.reduce((total, { failed }) => total + failed, 0),
    answered: tallies.reduce((total, { answered }) => total + answered, 0),
  };
}
