import { setTimeout as sleep } from 'node:timers/promises';

/** Retries until `attempt` stops throwing. The API server learns of each change a moment after storing it. */
export async function eventually<T>(
  attempt: () => T | Promise<T>,
  { timeoutMs = 20_000, intervalMs = 100 } = {},
) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() >= deadline) throw error;
      await sleep(intervalMs);
    }
  }
}
