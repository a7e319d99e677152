import { setMaxListeners } from 'node:events';
import { OUT_OF_TIME } from '../model/scope.ts';

export interface TimeLimit {
  signal: AbortSignal;
  /** Rejects at the deadline even if the work goes on: the SDK's pause between retries cannot be aborted. */
  within: <Result>(work: () => Promise<Result>) => Promise<Result>;
  release: () => void;
}

/** `deadline` is in milliseconds since the epoch. */
export function timeLimit(deadline: number | undefined): TimeLimit {
  const controller = new AbortController();
  const { signal } = controller;
  // Every call in flight listens.
  setMaxListeners(0, signal);
  const error = Object.assign(new Error('The deadline came before the list was complete'), {
    name: OUT_OF_TIME,
  });
  const expire = (): void => {
    controller.abort(error);
  };
  const timer = deadline === undefined ? undefined : setTimeout(expire, Math.max(0, deadline - Date.now()));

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
