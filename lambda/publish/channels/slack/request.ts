import { codeOf } from '../../../errors.ts';
import type { SlackPayload } from '../../../model/slack-payload.ts';

const MAX_REASON_LENGTH = 60;

/** Holds nothing of the URL, which is a credential. */
export interface Answer {
  /** Absent if there was no answer. */
  status?: number;
  /** Slack's word for what is wrong, or the code of a network error. It may be empty. */
  reason: string;
  retryAfterMs?: number;
}

/** One try. It follows no redirect and never throws, since an error could quote the URL. */
export async function requestOnce(url: URL, payload: SlackPayload, timeoutMs: number): Promise<Answer> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json; charset=utf-8' },
      body: JSON.stringify({ ...payload, unfurl_links: false, unfurl_media: false }),
      redirect: 'manual',
      signal,
    });
    const retryAfterMs = delayOf(response.headers.get('retry-after') ?? '');
    return { status: response.status, reason: await reasonIn(response, url), retryAfterMs };
  } catch (error) {
    const cause = error && typeof error === 'object' && 'cause' in error && error.cause;
    return { reason: signal.aborted ? 'timed out' : (codeOf(cause) ?? '') };
  }
}

/** Only a word such as no_service is kept: a proxy's error page may repeat the URL. */
async function reasonIn(response: Response, url: URL): Promise<string> {
  let body = '';
  for await (const piece of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    body += piece;
    if (body.length > MAX_REASON_LENGTH) return '';
  }
  const word = body.trim();
  return /^[a-z_]+$/.test(word) && !url.href.includes(word) ? word : '';
}

/** Retry-After is a number of seconds or a date. */
function delayOf(retryAfter: string): number | undefined {
  const ms = /^\d+(\.\d+)?$/.test(retryAfter)
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(ms) ? undefined : ms;
}
