import { createServer } from 'node:http';
import { replyWith, type Reply } from '../../lab/host/http.ts';
import { listen } from '../../lab/host/network.ts';

export const WEBHOOK_TOKEN = 'tokenofthewebhook';
const MIN_INTERVAL_MS = 1_000;

export const slackReply = (status: number, body = '', headers = {}): Reply => ({ status, headers, body });

/** The word with which a payload is refused, if it is. */
export function refusalOf(json: string) {
  const { text, blocks = [] } = JSON.parse(json);
  if (!text) return 'no_text';
  if (Buffer.byteLength(json) > 40_000) return 'msg_too_long';
  if (JSON.stringify(blocks).length > 13_000) return 'msg_blocks_too_long';
  const isValid = ({ type, text }) =>
    type === 'divider' || (type === 'section' && text.text.length > 0 && text.text.length <= 3_000);
  return blocks.length <= 50 && blocks.every(isValid) ? undefined : 'invalid_blocks';
}

/** Incoming webhooks that enforce the size limits and, with no allowance for bursts, one message a second. */
export async function startSlack() {
  const hooks = new Map<string, ReturnType<typeof addWebhook>>();
  const answer = replyWith(async ({ url }, body) => {
    const hook = hooks.get(url!);
    if (!hook) return slackReply(404, 'no_service');
    const at = performance.now();
    const isTooSoon = at - (hook.requests.at(-1)?.at ?? -Infinity) < MIN_INTERVAL_MS;
    const refusal = refusalOf(body.toString());
    const reply =
      (isTooSoon ? slackReply(429, 'rate_limited', { 'retry-after': '1' }) : hook.script.shift()) ??
      (refusal ? slackReply(400, refusal) : slackReply(200, 'ok'));
    hook.requests.push({ at, status: reply.status });
    if (reply.status === 200) hook.posted.push(JSON.parse(body.toString()));
    return reply;
  });
  const { port, close } = await listen(createServer(answer), '127.0.0.1');

  /** `script` holds the answers to the first requests. */
  function addWebhook(...script: Reply[]) {
    const url = new URL(`http://127.0.0.1:${port}/services/${hooks.size}/${WEBHOOK_TOKEN}`);
    const hook = {
      url,
      script,
      requests: [] as { at: number; status: number }[],
      posted: [] as { text: string; blocks?: unknown[] }[],
    };
    hooks.set(url.pathname, hook);
    return hook;
  }
  return { addWebhook, stop: close };
}
