import * as z from 'zod';

const tallySchema = z.object({ failed: z.number(), answered: z.number() });

/** The API server's counters for one webhook name or one CRD. */
export const totalsSchema = tallySchema.extend({
  /** `decode` counts stored objects that could not be read. */
  type: z.enum(['mutating', 'validating', 'conversion', 'decode']),
  /** The webhook's name, which two configurations may share, or the CRD's. */
  name: z.string(),
  /** Failures in which the API server could not use the answer. They block even a fail-open webhook. */
  unusableAnswers: z.number().optional(),
  conditionErrors: z.number().optional(),
  meanSeconds: z.number().optional(),
});

const seriesSchema = totalsSchema.extend({
  /** The calls since it last did well. Absent until two readings of one process differ. */
  recent: tallySchema
    .extend({
      /** The last of them came between these two readings. */
      after: z.string().optional(),
      at: z.string(),
    })
    .optional(),
  /** A digest of the target, CA and pods as they were when a failure was last counted. */
  wiringAtFailure: z.string().optional(),
});

/** Counters are cumulative and belong to one API server process, of which EKS runs several. */
export const readingSchema = z.object({
  processStartSeconds: z.number(),
  takenAt: z.string(),
  series: z.array(seriesSchema),
});

export type Totals = z.infer<typeof totalsSchema>;
export type Series = z.infer<typeof seriesSchema>;
export type Reading = z.infer<typeof readingSchema>;

const FORGET_PROCESS_AFTER_MS = 24 * 60 * 60 * 1000;
const MOST_PROCESSES = 8;
const NO_CALLS = { failed: 0, answered: 0 };

export function seriesOf<Item extends Totals>(
  series: readonly Item[],
  type: Totals['type'],
  name: string,
): Item | undefined {
  return series.find((candidate) => candidate.type === type && candidate.name === name);
}

/**
 * Adds a reading to the latest one of each process, newest first. Growth is only ever measured
 * within one process: two readings of different ones cannot be subtracted.
 */
export function addReading(
  earlier: readonly Reading[],
  reading: Reading,
  wiringOf: (series: Totals) => string | undefined,
): Reading[] {
  const sameProcess = earlier.find(
    ({ processStartSeconds }) => processStartSeconds === reading.processStartSeconds,
  );
  const baseline = sameProcess ?? emptyAtStart(earlier, reading);

  const series = reading.series.map((now): Series => {
    const before = baseline && (seriesOf(baseline.series, now.type, now.name) ?? { ...now, ...NO_CALLS });
    // Counters that fell were reset, and cannot be subtracted either.
    if (!before || now.failed < before.failed || now.answered < before.answered) {
      // These failures have no date, so they must not undo what another process saw of a later change.
      const known = earlier.flatMap(
        (other) => seriesOf(other.series, now.type, now.name)?.wiringAtFailure ?? [],
      );
      return { ...now, wiringAtFailure: now.failed > 0 ? (known[0] ?? wiringOf(now)) : undefined };
    }
    return {
      ...now,
      recent: recentCalls(before, now, { after: baseline.takenAt, at: reading.takenAt }),
      wiringAtFailure: now.failed > before.failed ? wiringOf(now) : before.wiringAtFailure,
    };
  });
  const others = earlier.filter(
    (other) =>
      other !== sameProcess &&
      Date.parse(reading.takenAt) - Date.parse(other.takenAt) < FORGET_PROCESS_AFTER_MS,
  );
  return [{ ...reading, series }, ...others].slice(0, MOST_PROCESSES);
}

/** All that a process started since the last reading has counted is new. */
function emptyAtStart(earlier: readonly Reading[], { processStartSeconds }: Reading): Reading | undefined {
  const start = new Date(processStartSeconds * 1000);
  const isNew = earlier.length > 0 && earlier.every(({ takenAt }) => new Date(takenAt) < start);
  return isNew ? { processStartSeconds, takenAt: start.toISOString(), series: [] } : undefined;
}

function recentCalls(before: Series, now: Series, between: { after: string; at: string }): Series['recent'] {
  const failed = now.failed - before.failed;
  const answered = now.answered - before.answered;
  if (failed === 0 && answered === 0) return before.recent;
  // Failures add up over readings, so that a webhook that is seldom called can still be seen to be down.
  const { recent } = before;
  const continues = failed >= answered && recent !== undefined && recent.failed >= recent.answered;
  return continues
    ? { failed: recent.failed + failed, answered: recent.answered + answered, ...between }
    : { failed, answered, ...between };
}
