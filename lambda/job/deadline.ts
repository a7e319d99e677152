import type { Context } from 'aws-lambda';

/** Kept back from the fleet, so that a slow account or cluster cannot cost a stage its results. */
const TIME_TO_STORE_MS = 30_000;

/** When a function must stop talking to the fleet, in milliseconds since the epoch. */
export function deadlineOf(context: Context): number {
  const remainingMs = context.getRemainingTimeInMillis();
  return Date.now() + remainingMs - Math.min(TIME_TO_STORE_MS, remainingMs / 4);
}
