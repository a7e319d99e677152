import { codeOf, messageOf } from '../../errors.ts';
import type { Unreachable } from '../../model/snapshot/cluster.ts';
import { ApiError, CredentialsError, isStatus, Timeout } from './api-error.ts';
import { BadAnswer } from './transport.ts';

export function whyUnreachable(error: unknown): Unreachable {
  return { reason: reasonFor(error), error: messageOf(error) };
}

function reasonFor(error: unknown): Unreachable['reason'] {
  const code = codeOf(error) ?? '';
  if (error instanceof CredentialsError) return 'credentials';
  if (isStatus(error, 401)) return 'unauthorized';
  if (isStatus(error, 403)) return 'forbidden';
  if (error instanceof Timeout || code === 'ETIMEDOUT') return 'timeout';
  if (error instanceof ApiError || error instanceof BadAnswer) return 'bad-answer';
  return /CERT|TLS|SSL|UNABLE_TO_/.test(code) ? 'tls' : 'network';
}
