import { setTimeout as sleep } from 'node:timers/promises';
import pLimit, { type LimitFunction } from 'p-limit';
import type { SlackPayload, SlackPost } from '../../../model/slack-payload.ts';
import { requestOnce, type Answer } from './request.ts';
import { readWebhookUrl } from './webhook-url.ts';

const SLACK_MIN_INTERVAL_MS = 1_000;
const TIME_PER_MESSAGE_MS = 60_000;
const TIME_PER_REQUEST_MS = 10_000;
/** A request to slow down is not counted. */
const MAX_FAILED_TRIES = 3;
/** A longer Retry-After is cut to this, so that one absurd answer cannot silence a warm function. */
const MAX_RETRY_AFTER_MS = 15 * 60_000;

interface Pace {
  inTurn: LimitFunction;
  /** On the clock of `performance.now`. */
  notBefore: number;
}

/** By URL, since several routes and secrets may lead to one webhook. */
const paces = new Map<string, Pace>();

export async function postToSlack({ secret, payload }: SlackPost, homeRegion?: string): Promise<void> {
  await postToWebhook(await readWebhookUrl(secret, homeRegion), payload);
}

export async function postToWebhook(
  url: URL,
  payload: SlackPayload,
  timeLimitMs = TIME_PER_MESSAGE_MS,
): Promise<void> {
  const pace = paces.get(url.href) ?? { inTurn: pLimit(1), notBefore: 0 };
  paces.set(url.href, pace);
  await pace.inTurn(async () => {
    await postWithRetries(url, payload, pace, performance.now() + timeLimitMs);
    // The next message may be posted by another process, which knows nothing of this one.
    await sleep(SLACK_MIN_INTERVAL_MS);
  });
}

async function postWithRetries(url: URL, whole: SlackPayload, pace: Pace, deadline: number): Promise<void> {
  let payload = whole;
  let failedTries = 0;
  let problem = 'Slack has asked for a pause';
  while (pace.notBefore < deadline) {
    await sleep(Math.max(0, pace.notBefore - performance.now()));
    const timeoutMs = Math.ceil(Math.min(TIME_PER_REQUEST_MS, Math.max(1, deadline - performance.now())));
    const answer = await requestOnce(url, payload, timeoutMs);
    const { status, retryAfterMs = 0 } = answer;
    pace.notBefore =
      performance.now() + Math.min(MAX_RETRY_AFTER_MS, Math.max(SLACK_MIN_INTERVAL_MS, retryAfterMs));
    if (status === 200) return;

    problem = describe(answer);
    if (status === 400 && payload.blocks && answer.reason.includes('blocks')) {
      // No retry would fix it, and it would hold up every later alert.
      payload = { text: `${payload.text} (Slack refused the details: ${answer.reason})` };
    } else if (status !== 429) {
      const mayPass = status === undefined || status >= 500;
      if (!mayPass || ++failedTries === MAX_FAILED_TRIES) break;
    }
  }
  throw new Error(problem);
}

function describe({ status, reason, retryAfterMs }: Answer): string {
  if (status === undefined) return `Slack did not answer${reason && `: ${reason}`}`;
  const pause =
    retryAfterMs === undefined ? '' : `, and asks for a pause of ${Math.ceil(retryAfterMs / 1000)} s`;
  return `Slack answered ${status}${reason && ` ${reason}`}${pause}`;
}
