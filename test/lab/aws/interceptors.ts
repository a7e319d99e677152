import type { Reply } from '../host/http.ts';
import { errorReply, type AwsCall } from './calls.ts';

/** Fields that a call must have, or a predicate. */
export type CallMatch = Partial<AwsCall> | ((call: AwsCall) => boolean);
export type Interceptor = (call: AwsCall, proceed: () => Promise<Reply>) => Reply | Promise<Reply>;

export function createInterceptors() {
  const active = new Set<{ match: CallMatch; interceptor: Interceptor }>();

  /** Returns a function that ends the interception. */
  function intercept(match: CallMatch, interceptor: Interceptor) {
    const entry = { match, interceptor };
    active.add(entry);
    return () => void active.delete(entry);
  }

  /** The SDK retries a 5xx or a throttle, so the default is an error that it does not retry. */
  function fail(
    match: CallMatch,
    { status = 403, code = 'AccessDenied', afterEffect = false, times = Infinity } = {},
  ) {
    let remaining = times;
    return intercept(match, async (call, proceed) => {
      if (remaining-- <= 0) return proceed();
      if (afterEffect) await proceed();
      return errorReply(call, status, code);
    });
  }

  function dispatch(call: AwsCall, answer: () => Promise<Reply>) {
    const chain = [...active].filter(({ match }) => matches(call, match));
    const step = async (index: number) =>
      index < chain.length ? chain[index].interceptor(call, () => step(index + 1)) : answer();
    return step(0);
  }

  return { intercept, fail, dispatch };
}

function matches(call: AwsCall, match: CallMatch) {
  if (typeof match === 'function') return match(call);
  return Object.entries(match).every(([field, value]) => call[field] === value);
}
