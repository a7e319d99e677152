import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { jsonReply, replyWith, type Reply } from '../../lab/host/http.ts';
import { listen } from '../../lab/host/network.ts';

const CALLS_PER_MINUTE = 120;
const isText = (value, most) => typeof value === 'string' && value.length > 0 && value.length <= most;

export const invalidEvent = (error: string) =>
  jsonReply({ status: 'invalid event', message: 'Event object is invalid', errors: [error] }, 400);

function faultIn({ event_action, dedup_key, payload }, bytes: number) {
  if (bytes > 512_000) return 'The event is too large';
  if (!['trigger', 'resolve'].includes(event_action)) return "'event_action' is invalid";
  if (!isText(dedup_key, 255)) return "'dedup_key' is invalid";
  if (event_action === 'resolve') return undefined;
  if (!isText(payload?.summary, 1_024)) return "'summary' is invalid";
  if (!isText(payload.source, 255)) return "'source' is invalid";
  return ['critical', 'error', 'warning', 'info'].includes(payload.severity)
    ? undefined
    : "'severity' is invalid";
}

/** Events API v2 with its documented limits. A resolve closes only what the same routing key opened. */
export async function startPagerDuty() {
  const services = new Map<string, ReturnType<typeof addService>>();
  const answer = replyWith((_request, body) => {
    const event = JSON.parse(body.toString());
    const service = services.get(event.routing_key);
    if (!service) return { status: 400, headers: {}, body: `Invalid routing key ${event.routing_key}` };
    const now = performance.now();
    service.calls.push(now);
    if (service.calls.filter((at) => now - at < 60_000).length > CALLS_PER_MINUTE) return jsonReply({}, 429);
    const fault = faultIn(event, body.length);
    const refusal = service.script.shift() ?? (fault && invalidEvent(fault));
    if (refusal) return refusal;

    const wasOpen = service.open.has(event.dedup_key);
    if (event.event_action === 'trigger') {
      service.open.set(event.dedup_key, event);
      service.history.push(wasOpen ? 'joined' : 'opened');
    } else if (service.open.delete(event.dedup_key)) service.history.push('resolved');
    return jsonReply({ status: 'success', dedup_key: event.dedup_key }, 202);
  });
  const { port, close } = await listen(createServer(answer), '127.0.0.1');

  function addService() {
    const key = randomBytes(16).toString('hex');
    const service = {
      key,
      /** The answers to the next calls. */
      script: [] as Reply[],
      calls: [] as number[],
      /** The latest trigger of each open alert. */
      open: new Map(),
      history: [] as string[],
      remove: (): boolean => services.delete(key),
    };
    services.set(key, service);
    return service;
  }
  return { url: `http://127.0.0.1:${port}/v2/enqueue`, addService, stop: close };
}
