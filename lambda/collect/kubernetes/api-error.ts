import * as z from 'zod';
import { oneLine, truncate } from '../../text.ts';

const MAX_MESSAGE_LENGTH = 1000;
const statusSchema = z.union([
  z.object({ kind: z.literal('Status'), message: z.string() }),
  // The API server's timeout filter writes its Status without a kind.
  z.object({ status: z.literal('Failure'), code: z.number(), message: z.string() }),
]);

/** An HTTP error from the API server, or from something in front of it. */
export class ApiError extends Error {
  readonly status: number;
  /** False for the plain text of priority and fairness, and for a proxy's error page. */
  readonly isStatus: boolean;
  readonly retryAfterSeconds: number | undefined;

  constructor(status: number, body: string, retryAfterSeconds?: number) {
    const message = statusMessage(body);
    super(truncate(message ?? `HTTP ${status}: ${oneLine(body.slice(0, 200))}`, MAX_MESSAGE_LENGTH));
    this.status = status;
    this.isStatus = message !== undefined;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}

export class Timeout extends Error {}

/** No credentials could be had, so nothing was sent. */
export class CredentialsError extends Error {}

/** True only when the API server itself gave this code: a proxy's 404 does not mean "not found". */
export function isStatus(error: unknown, status: number): error is ApiError {
  return error instanceof ApiError && error.isStatus && error.status === status;
}

function statusMessage(body: string): string | undefined {
  try {
    return statusSchema.parse(JSON.parse(body)).message;
  } catch {
    return undefined;
  }
}
