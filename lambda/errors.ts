/** A mistake in what the user gave. Its message is the whole story, so no stack trace is shown. */
export class InputError extends Error {}

export function messageOf(error: unknown): string {
  // Node reports a host with several addresses as an AggregateError with no message of its own.
  if (error instanceof AggregateError && error.message === '') return error.errors.map(messageOf).join('; ');
  return hasText(error, 'message') ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return hasText(error, 'code') ? error.code : undefined;
}

/** The `name` of an error, which is where the AWS SDK puts the service's error code. */
export function nameOf(error: unknown): string | undefined {
  return hasText(error, 'name') ? error.name : undefined;
}

function hasText<Key extends string>(value: unknown, key: Key): value is Record<Key, string> {
  return typeof value === 'object' && value !== null && typeof Reflect.get(value, key) === 'string';
}
