import { getDefaultAutoSelectFamilyAttemptTimeout, setDefaultAutoSelectFamilyAttemptTimeout } from 'node:net';

/** Covers a lost SYN on a long path, and leaves time for the next address within the SDK's 5 s. */
const ADDRESS_ATTEMPT_MS = 2_000;

/**
 * Of a host with several addresses, Node abandons each but the last after 250 ms, so a distant dual-stack
 * endpoint is never reached without IPv6. Every entry point calls this: only the process's default also
 * reaches the sockets that libraries open, to a proxy or for credentials.
 */
export function allowDistantEndpoints(): void {
  setDefaultAutoSelectFamilyAttemptTimeout(
    Math.max(getDefaultAutoSelectFamilyAttemptTimeout(), ADDRESS_ATTEMPT_MS),
  );
}
