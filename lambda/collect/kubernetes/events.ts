import * as z from 'zod';
import { groupBy } from '../../lists.ts';
import type { FailureEvent } from '../../model/snapshot/event.ts';
import { conditionSchema, listOf } from '../../model/snapshot/metadata.ts';
import { truncate } from '../../text.ts';
import type { Client } from './client.ts';
import { isLegalName } from './names.ts';
import { getIfExists, list } from './read.ts';

const FAILED_CALL = /(failed calling webhook "[^"]+"|conversion webhook for \S+ Kind=\w+).*/s;
const MOST_PER_WEBHOOK = 3;
const MAX_MESSAGE_LENGTH = 700;

const eventSchema = z
  .object({
    metadata: z.object({ creationTimestamp: z.string() }),
    involvedObject: z.object({
      kind: z.string().default(''),
      namespace: z.string().default(''),
      name: z.string().default(''),
    }),
    reason: z.string().default(''),
    message: z.string().default(''),
    count: z.number().nullish(),
    lastTimestamp: z.string().nullish(),
    eventTime: z.string().nullish(),
    series: z.object({ count: z.number().optional(), lastObservedTime: z.string().nullish() }).nullish(),
  })
  .transform(({ metadata, involvedObject, reason, message, count, lastTimestamp, eventTime, series }) => {
    // What comes before the API server's error is another program's text, and is not kept.
    // Some programs quote it, which escapes its own quotes.
    const [error = '', webhook] = FAILED_CALL.exec(message.replace(/\\+"/g, '"')) ?? [];
    return {
      webhook,
      involvedObject,
      attempt: `${involvedObject.kind} ${involvedObject.namespace} ${involvedObject.name} ${reason}`,
      message: truncate(error, MAX_MESSAGE_LENGTH),
      count: series?.count ?? count ?? 1,
      lastSeen: series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp,
    };
  });

const replicaSetSchema = z.object({ status: z.object({ conditions: listOf(conditionSchema) }).prefault({}) });

/** The newest few Warning events for each webhook that they name. */
export async function readFailureEvents(client: Client): Promise<FailureEvent[]> {
  const events = await list(
    client,
    { path: '/api/v1/events', query: { fieldSelector: 'type=Warning' } },
    eventSchema,
  );
  const newestFirst = events.sort((a, b) => Date.parse(b.lastSeen) - Date.parse(a.lastSeen));
  const failedCalls = newestFirst.filter(({ webhook }) => webhook !== undefined);
  // An object that has since failed for another reason, such as a quota, no longer speaks of the webhook.
  const otherFailures = newestFirst.filter(({ webhook }) => webhook === undefined).reverse();
  const lastOtherFailure = new Map(otherFailures.map(({ attempt, lastSeen }) => [attempt, lastSeen]));
  const isSuperseded = (attempt: string, lastSeen: string): boolean =>
    Date.parse(lastOtherFailure.get(attempt) ?? '') > Date.parse(lastSeen);
  return Promise.all(
    groupBy(failedCalls, ({ webhook = '' }) => webhook)
      .flatMap((same) => same.slice(0, MOST_PER_WEBHOOK))
      .map(async ({ involvedObject: { kind, namespace, name }, attempt, message, count, lastSeen }) => ({
        object: `${kind} ${[namespace, name].filter(Boolean).join('/')}`,
        message,
        count,
        lastSeen,
        ongoing: isSuperseded(attempt, lastSeen)
          ? false
          : await isStillRefused(client, kind, namespace, name),
      })),
  );
}

async function isStillRefused(
  client: Client,
  kind: string,
  namespace: string,
  name: string,
): Promise<boolean | undefined> {
  if (kind !== 'ReplicaSet' || !isLegalName(namespace) || !name.split('.').every(isLegalName))
    return undefined;
  const replicaSet = await getIfExists(
    client,
    `/apis/apps/v1/namespaces/${namespace}/replicasets/${name}`,
    replicaSetSchema,
  );
  return replicaSet?.status.conditions.some(
    ({ type, status }) => type === 'ReplicaFailure' && status === 'True',
  );
}
