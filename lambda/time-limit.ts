import { setMaxListeners } from 'node:events';

export const MAX_TIMER_MS = 2 ** 31 - 1;

export interface TimeLimit {
  signal: AbortSignal;
  /** Rejects at the deadline even if the work goes on: the SDK's pause between retries cannot be aborted. */
  within: <Result>(work: () => Promise<Result>) => Promise<Result>;
  release: () => void;
}

export function timeLimit(ms: number, error: Error): TimeLimit {
  const controller = new AbortController();
  const { signal } = controller;
  // Every call in flight listens.
  setMaxListeners(0, signal);
  const timer = setTimeout(
    () => {
      controller.abort(error);
    },
    Math.min(Math.max(0, ms), MAX_TIMER_MS),
  );

  return {
    signal,
    async within<Result>(work: () => Promise<Result>): Promise<Result> {
      if (signal.aborted) throw error;
      return new Promise<Result>((resolve, reject) => {
        const giveUp = (): void => {
          reject(error);
        };
        signal.addEventListener('abort', giveUp);
        void work()
          .then(resolve, reject)
          .finally(() => {
            signal.removeEventListener('abort', giveUp);
          });
      });
    },
    release: () => {
      clearTimeout(timer);
    },
  };
}

/** A time limit for one piece of work. */
export function within<Result>(
  ms: number,
  error: Error,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const limit = timeLimit(ms, error);
  return limit.within(() => work(limit.signal)).finally(limit.release);
}
