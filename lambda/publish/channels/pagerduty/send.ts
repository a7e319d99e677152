import { messageOf } from '../../../errors.ts';
import { unique } from '../../../lists.ts';
import type { Address, Trail } from '../../../model/incident.ts';
import type { Message } from '../../../model/message.ts';
import { Refused, type SendOptions } from '../channel.ts';
import { enqueue } from './enqueue.ts';
import { pageSchema, type Page } from './page.ts';
import { currentKey, keysSince, UnusableSecret, type PastKey } from './routing-keys.ts';

export async function sendEvent(destination: string, message: Message, options: SendOptions): Promise<void> {
  const { route, homeRegion } = options;
  const address = { destination, url: route.url };
  if (message.trail) return resolve(message.body, message.trail, address, options);
  if (route.isRemoved) return;

  const page = pageSchema.parse(JSON.parse(message.body));
  const key = await currentKey(destination, homeRegion);
  await trigger(page, key, address);
  if (message.attributes?.change !== 'test') return;
  const rejection = await enqueue({ event_action: 'resolve', dedup_key: page.dedup_key }, key, route.url);
  if (rejection) throw new Error(rejection.reason);
  // A real resolve lists the secret's versions, so the test fails if that is not allowed.
  await keysSince(destination, new Date().toISOString(), homeRegion);
}

async function trigger(page: Page, key: string, { destination, url }: Address): Promise<void> {
  const rejection = await enqueue(page, key, url);
  if (!rejection) return;
  // The page waits, since correcting the secret delivers it.
  if (rejection.of === 'key') throw new Error(`secret ${destination}: ${rejection.reason}`);

  // A page with no details still wakes someone.
  const { summary, source, severity } = page.payload;
  const isBareRefused = await enqueue(
    { ...page, links: undefined, payload: { summary, source, severity } },
    key,
    url,
  );
  throw new Refused([
    `${isBareRefused ? 'the page' : 'the details of the page'} "${summary}" (${rejection.reason})`,
  ]);
}

/** PagerDuty drops a resolve that has another key than its trigger, so it goes to each key that may have been used. */
async function resolve(
  dedupKey: string,
  { since, addresses }: Trail,
  current: Address,
  { route, homeRegion }: SendOptions,
): Promise<void> {
  const problems: string[] = [];
  const all = unique([current, ...addresses], ({ destination, url = '' }) => `${destination} ${url}`);
  for (const { destination, url } of all) {
    try {
      const keys = await keysSince(destination, since, homeRegion);
      if (keys.length === 0) throw new UnusableSecret(`secret ${destination} holds no routing key`);
      problems.push(...(await resolveWith(keys, dedupKey, { destination, url })));
    } catch (error) {
      // What the route no longer uses may never work again, and must not hold up its pages.
      const isFormer = route.isRemoved === true || destination !== current.destination;
      if (!((isFormer && error instanceof UnusableSecret) || url !== current.url)) throw error;
      problems.push(messageOf(error));
    }
  }
  if (problems.length > 0)
    throw new Refused([
      `the resolve of the alert with key ${dedupKey}; if it is still open, resolve it by hand (${problems.join('; ')})`,
    ]);
}

/** Returns the rejections that matter. A key that was replaced before the incident began has often been deleted. */
async function resolveWith(
  keys: PastKey[],
  dedupKey: string,
  { destination, url }: Address,
): Promise<string[]> {
  const rejected: { wasReplaced: boolean; reason: string }[] = [];
  for (const { key, wasReplaced } of keys) {
    const rejection = await enqueue({ event_action: 'resolve', dedup_key: dedupKey }, key, url);
    if (rejection) rejected.push({ wasReplaced, reason: `secret ${destination}: ${rejection.reason}` });
  }
  return rejected
    .filter(({ wasReplaced }) => wasReplaced || rejected.length === keys.length)
    .map(({ reason }) => reason);
}
