import { setTimeout as sleep } from 'node:timers/promises';
import { jsonReply } from '../lab/host/http.ts';
import type { Aws } from '../lab/index.ts';
import { LATENCY_MS } from './replay.ts';

const API_STREAMS = ['kube-apiserver-0a', 'kube-apiserver-0b'];
const OTHER_STREAMS = ['kube-apiserver-audit-0a', 'kube-apiserver-audit-0b', 'authenticator-0a'];
const MINUTE_MS = 60_000;

/** Stands in for CloudWatch Logs, where moto would cost more than the run. In each group, the webhook fails once a minute. */
export function answerLogs(aws: Aws, webhook: string, service: { namespace: string; name: string }) {
  const message =
    `W0101 00:00:00.000000      11 dispatcher.go:225] Failed calling webhook, failing closed ${webhook}: ` +
    `failed calling webhook "${webhook}": failed to call webhook: ` +
    `Post "https://${service.name}.${service.namespace}.svc:443/validate?timeout=10s": ` +
    `no endpoints available for service "${service.name}"`;

  function eventsFor({ filterPattern, startTime, endTime }) {
    if (!message.includes(filterPattern.replaceAll('"', ''))) return [];
    const [oldest, newest] = [Math.ceil(startTime / MINUTE_MS), Math.floor(endTime / MINUTE_MS)];
    return Array.from({ length: newest - oldest + 1 }, (_, age) => newest - age).map((minute) => ({
      logStreamName: API_STREAMS[minute % API_STREAMS.length],
      eventId: String(minute),
      timestamp: minute * MINUTE_MS,
      message,
    }));
  }

  aws.intercept({ service: 'logs' }, async ({ action, body }) => {
    await sleep(LATENCY_MS);
    if (action === 'FilterLogEvents') return jsonReply({ events: eventsFor(JSON.parse(body.toString())) });
    const names = [...API_STREAMS, ...OTHER_STREAMS];
    return jsonReply({
      logStreams: names.map((logStreamName) => ({ logStreamName, lastEventTimestamp: Date.now() })),
    });
  });
}
