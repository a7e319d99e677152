import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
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
  const headers = { 'content-type': 'application/json; charset=utf-8' };
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      (url.protocol === 'https:' ? httpsRequest : httpRequest)(
        url,
        { method: 'POST', headers, signal, agent: false },
        resolve,
      )
        .on('error', reject)
        .end(JSON.stringify({ ...payload, unfurl_links: false, unfurl_media: false }));
    });
    return {
      status: response.statusCode,
      reason: await reasonIn(response, url),
      retryAfterMs: delayOf(response.headers['retry-after']),
    };
  } catch (error) {
    return { reason: signal.aborted ? 'timed out' : (codeOf(error) ?? '') };
  }
}

/** Only a word such as no_service is kept: a proxy's error page may repeat the URL. */
async function reasonIn(response: IncomingMessage, url: URL): Promise<string> {
  let body = '';
  for await (const piece of response) {
    body += String(piece);
    if (body.length > MAX_REASON_LENGTH) return '';
  }
  const word = body.trim();
  return /^[a-z_]+$/.test(word) && !url.href.includes(word) ? word : '';
}

/** Retry-After is a number of seconds or a date. */
function delayOf(retryAfter = ''): number | undefined {
  const ms = /^\d+(\.\d+)?$/.test(retryAfter)
    ? Number(retryAfter) * 1000
    : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(ms) ? undefined : ms;
}
