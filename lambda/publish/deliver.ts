import pMap from 'p-map';
import { messageOf } from '../errors.ts';
import { chunk, groupBy, type NonEmpty } from '../lists.ts';
import type { Message, Publish, WhyUnreceived } from '../model/message.ts';
import type { Route } from '../model/route.ts';
import { counted, oneLine, truncate } from '../text.ts';
import { Refused } from './channels/channel.ts';
import { channelOf } from './registry.ts';

const BATCHES_IN_FLIGHT = 16;
const MAX_REASONS_LENGTH = 1_500;

interface Delivery {
  /** The ids of the messages that need not be kept. */
  done: Set<string>;
  /** A sentence for each route whose messages wait for a subscriber, or for the next run. That is no failure. */
  held: string[];
  failures: string[];
  /** A sentence for each route with messages that no retry could deliver. They count as done. */
  refusals: string[];
}

/**
 * Each route gets its messages in order, and starts no more after its first failure. No route holds up
 * another. Returns only when nothing is in flight.
 */
export async function deliver(
  outbox: readonly Message[],
  routes: Route[],
  publish: Publish,
  whyUnreceived?: WhyUnreceived,
): Promise<Delivery> {
  const delivery: Delivery = { done: new Set(), held: [], failures: [], refusals: [] };
  await Promise.all(
    groupBy(outbox, ({ route, channel = '' }) => `${route} ${channel}`).map(async (messages) => {
      const route = routeFor(messages, routes);
      if (!route) {
        for (const { id } of messages) delivery.done.add(id);
        return;
      }
      const reason = await whyUnreceived?.(route);
      if (reason !== undefined) {
        delivery.held.push(`The alerts of route ${messages[0].route} are held, because ${reason}.`);
        return;
      }
      const { batchSize, mostPerRun = Infinity } = channelOf(route);
      if (messages.length > mostPerRun)
        delivery.held.push(
          `Route ${route.name} takes ${mostPerRun} messages a run, so the next run sends the other ${messages.length - mostPerRun}.`,
        );
      const errors: unknown[] = [];
      const refused: string[] = [];
      // It never rejects: pMap would return at once, and what was still in flight would be sent but not cleared.
      const send = async (batch: Message[]): Promise<void> => {
        if (errors.length > 0) return;
        try {
          await publish(route, batch);
        } catch (error) {
          if (!(error instanceof Refused)) {
            errors.push(error);
            return;
          }
          refused.push(...error.reasons);
        }
        for (const { id } of batch) delivery.done.add(id);
      };
      // Within one run no two events share a key, so only the runs need to keep their order.
      for (const ofOneRun of groupBy(messages.slice(0, mostPerRun), ({ id }) => id.split('/')[0] ?? '')) {
        await pMap(chunk(ofOneRun, batchSize), send, { concurrency: BATCHES_IN_FLIGHT });
      }
      if (refused.length > 0)
        delivery.refusals.push(
          `Route ${route.name} gave up on ${counted(refused.length, 'message')}: ${truncate(oneLine(refused.join('; ')), MAX_REASONS_LENGTH)}`,
        );
      if (errors.length > 0) delivery.failures.push(`route ${messages[0].route}: ${messageOf(errors[0])}`);
    }),
  );
  return delivery;
}

/**
 * If the route has been removed, or has a channel that cannot send them, digests go to the default route and
 * incidents are resolved where they were opened. Other events have no reader.
 */
function routeFor(messages: NonEmpty<Message>, routes: Route[]): Route | undefined {
  const [{ route: name, kind, channel }] = messages;
  const named = routes.find((route) => route.name === name);
  if (kind === 'digest') return named && 'render' in channelOf(named) ? named : routes[0];
  if (channel === undefined || named?.channel === channel) return named;
  const address = messages.findLast(({ trail }) => trail)?.trail?.addresses.at(-1);
  return address && { name, channel, ...address, isRemoved: true, alertAt: 'critical', afterRuns: 1 };
}
