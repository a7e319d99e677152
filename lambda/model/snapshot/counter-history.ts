import {
  dateOf,
  isDown,
  isRunning,
  keepsLosingCalls,
  seriesOf,
  startedAfter,
  startOf,
  type Reading,
  type Series,
  type Tally,
} from './counters.ts';
import { couldBeRollout } from './rollout.ts';
import { wiringOf, type Wired } from './wiring.ts';

const FORGET_PROCESS_AFTER_MS = 24 * 60 * 60 * 1000;
const MOST_PROCESSES = 16;
const MISSES_THAT_END_A_PROCESS = 3;
/** Below this share, failures are stray timeouts. */
const LOSS_SHARE = 0.05;
/** A loss that was reported goes on down to this share, so that one near the threshold does not flap. */
const LASTING_LOSS_SHARE = 0.01;
/** A loss is over once this many failures were due and none came, which chance does less than once in a hundred times. */
const FAILURES_DUE = 5;
const ASSUMED_LOSS_SHARE = 0.25;
/** Pods that restart or scale all the time must not excuse a loss for ever. */
const MOST_ROLLOUTS = 2;
const NO_CALLS = { failed: 0, answered: 0 };

/**
 * Adds new readings to the latest one of each process, newest first. Growth is only ever measured
 * within one process: two readings of different ones cannot be subtracted.
 */
export function addReadings(
  earlier: readonly Reading[],
  found: readonly Reading[],
  objects: Wired,
): Reading[] {
  const now = Math.max(...found.map(({ takenAt }) => Date.parse(takenAt)));
  const others = earlier.filter(
    (other) => !sameProcessIn(found, other) && now - Date.parse(other.takenAt) < FORGET_PROCESS_AFTER_MS,
  );
  const added = found.map((reading) => ({
    ...reading,
    missed: 0,
    series: reading.series.map((series) => withHistory(series, reading, earlier, objects)),
  }));
  return [...added.reverse(), ...others].slice(0, MOST_PROCESSES);
}

/** Marks the processes that a whole search did not find. One has ended if it was replaced, or is missed again and again. */
export function noteMisses(
  earlier: readonly Reading[],
  found: readonly Reading[],
  expected: number,
): Reading[] {
  return earlier.map((reading) => {
    if (!isRunning(reading) || sameProcessIn(found, reading)) return reading;
    const missed = (reading.missed ?? 0) + 1;
    const wasReplaced = found.length >= expected && found.some((other) => startedAfter(other, reading));
    return { ...reading, missed, ended: wasReplaced || missed >= MISSES_THAT_END_A_PROCESS };
  });
}

export function sameProcessIn(readings: readonly Reading[], process: Reading): Reading | undefined {
  return readings.find(({ processStartSeconds }) => processStartSeconds === process.processStartSeconds);
}

function withHistory(now: Series, reading: Reading, earlier: readonly Reading[], objects: Wired): Series {
  const last = sameProcessIn(earlier, reading);
  const baseline = last ?? emptyAtStart(earlier, reading);
  const before =
    baseline &&
    (seriesOf(baseline.series, now.type, now.name) ?? {
      ...now,
      ...NO_CALLS,
      ...inheritedLoss(earlier, now),
    });
  const elsewhere = earlier.flatMap((other) =>
    other === last ? [] : (seriesOf(other.series, now.type, now.name) ?? []),
  );
  // Counters that fell were reset, and cannot be subtracted either.
  if (!before || now.failed < before.failed || now.answered < before.answered)
    return undated(now, reading, elsewhere, objects);

  const grown = { failed: now.failed - before.failed, answered: now.answered - before.answered };
  const recent = recentCalls(before, grown, {
    after: baseline.takenAt,
    at: reading.takenAt,
    meanSeconds: meanSecondsBetween(before, now),
  });
  if (grown.failed === 0) {
    // A collector that does not search let the answers of any process end a finding. It is not raised again.
    const wasResolved =
      baseline.missed === undefined &&
      before.failed > 0 &&
      elsewhere.some((other) => other.answered > 0 && !isDown(other) && dateOf(other) >= dateOf(before));
    return {
      ...now,
      recent,
      wiringAtFailure: before.wiringAtFailure,
      mayBeHistory: wasResolved || before.mayBeHistory,
      losses: lossesAfter(before, grown),
      rollouts: before.rollouts,
    };
  }

  const wiring = wiringOf(objects, now);
  // A restart or an edit that brings no answer, or leaves the wiring as it was, does not end an outage.
  const outageGoesOn =
    isDown(before) && !before.mayBeHistory && (grown.answered === 0 || wiring === before.wiringAtFailure);
  const isRollout = couldBeRollout(objects, { ...now, ...grown }, baseline.takenAt);
  const rollouts = (before.losses ? (before.rollouts ?? 0) : 0) + Number(isRollout);
  const mayBeHistory = !outageGoesOn && isRollout && rollouts <= MOST_ROLLOUTS;
  return {
    ...now,
    recent,
    wiringAtFailure: wiring,
    mayBeHistory,
    rollouts,
    losses: lossesAfter(mayBeHistory && !keepsLosingCalls(before) ? {} : before, grown),
  };
}

/** These failures have no date, so they must not undo what another process saw of a later change or recovery. */
function undated(now: Series, reading: Reading, elsewhere: Series[], objects: Wired): Series {
  if (now.failed === 0) return now;
  const hasRecovered = elsewhere.some(({ failed, recent }) => failed > 0 && recent?.failed === 0);
  return {
    ...now,
    wiringAtFailure:
      elsewhere.find((other) => other.wiringAtFailure)?.wiringAtFailure ?? wiringOf(objects, now),
    mayBeHistory: hasRecovered || couldBeRollout(objects, now, startOf(reading)),
    losses: lossesAfter({}, now),
  };
}

/** A bad replica outlasts the process that saw it, so the next one carries on the count unless there is later news. */
function inheritedLoss(
  earlier: readonly Reading[],
  { type, name }: Series,
): Pick<Series, 'losses' | 'wiringAtFailure'> {
  const [latest] = earlier
    .flatMap(({ series, ended }) => {
      const seen = seriesOf(series, type, name);
      return seen ? [{ ...seen, ended }] : [];
    })
    .sort((a, b) => dateOf(b).localeCompare(dateOf(a)));
  return latest?.ended && keepsLosingCalls(latest)
    ? { losses: latest.losses, wiringAtFailure: latest.wiringAtFailure }
    : {};
}

/** All that a process started since the last reading has counted is new. */
function emptyAtStart(earlier: readonly Reading[], reading: Reading): Reading | undefined {
  const start = startOf(reading);
  const isNew = earlier.length > 0 && earlier.every(({ takenAt }) => takenAt < start);
  return isNew ? { ...reading, takenAt: start, series: [] } : undefined;
}

function meanSecondsBetween(before: Series, now: Series): number | undefined {
  const calls = ({ failed, answered }: Series): number => failed + answered;
  if (before.meanSeconds === undefined || now.meanSeconds === undefined || calls(now) === calls(before))
    return undefined;
  return (now.meanSeconds * calls(now) - before.meanSeconds * calls(before)) / (calls(now) - calls(before));
}

function recentCalls(
  { recent }: Series,
  { failed, answered }: Tally,
  between: { after: string; at: string; meanSeconds?: number },
): Series['recent'] {
  if (failed === 0 && answered === 0) return recent;
  // Failures add up over readings, so that a webhook that is seldom called can still be seen to be down.
  const continues = failed >= answered && recent !== undefined && recent.failed >= recent.answered;
  return continues
    ? { failed: recent.failed + failed, answered: recent.answered + answered, ...between }
    : { failed, answered, ...between };
}

/** The first interval with losses may hold one short outage, so it only starts the count. */
function lossesAfter({ losses }: Pick<Series, 'losses'>, grown: Tally): Series['losses'] {
  const threshold = keepsLosingCalls({ losses }) ? LASTING_LOSS_SHARE : LOSS_SHARE;
  const isLossy = shareFailed(grown) >= threshold;
  if (!losses) return isLossy && grown.answered > 0 ? { ...NO_CALLS, answeredSince: 0 } : undefined;
  if (isLossy) {
    const answered = losses.answered + losses.answeredSince + grown.answered;
    const sum = { failed: losses.failed + grown.failed, answered, answeredSince: 0 };
    return shareFailed(sum) >= threshold ? sum : lossesAfter({}, grown);
  }
  const answeredSince = losses.answeredSince + grown.answered;
  const share = losses.failed > 0 ? shareFailed(losses) : ASSUMED_LOSS_SHARE;
  return answeredSince * share < FAILURES_DUE ? { ...losses, answeredSince } : undefined;
}

function shareFailed({ failed, answered }: Tally): number {
  return failed === 0 ? 0 : failed / (failed + answered);
}
