import pLimit from 'p-limit';

const FIRST_IN_FLIGHT = 3;
const MAX_IN_FLIGHT = 8;
const PATIENCE_MS = 1_000;

/**
 * Bounds the requests in flight to one cluster. Each needs a connection, whose handshake costs as much as several
 * requests. So a few go at once, and more only when a queue builds up, as behind a hung webhook or a slow link.
 */
export function requestTurns(): <Result>(work: () => Promise<Result>) => Promise<Result> {
  const inTurn = pLimit(FIRST_IN_FLIGHT);
  return (work) => {
    const waiting = setTimeout(() => (inTurn.concurrency = MAX_IN_FLIGHT), PATIENCE_MS);
    return inTurn(() => {
      clearTimeout(waiting);
      return work();
    });
  };
}
