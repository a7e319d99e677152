import pMap from 'p-map';
import { messageOf } from '../errors.ts';
import { chunk, groupBy, type NonEmpty } from '../lists.ts';
import type { Message, Publish, WhyUnreceived } from '../model/message.ts';
import type { Route } from '../model/route.ts';
import { channelOf } from './registry.ts';

const BATCHES_IN_FLIGHT = 16;

interface Delivery {
  /** The ids of the messages that need not be kept. */
  done: Set<string>;
  /** A sentence for each route whose messages wait for a subscriber. That is no failure. */
  held: string[];
  failures: string[];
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
  const delivery: Delivery = { done: new Set(), held: [], failures: [] };
  await Promise.all(
    groupBy(outbox, ({ route }) => route).map(async (messages) => {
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
      const errors: unknown[] = [];
      // It never rejects: pMap would return at once, and what was still in flight would be sent but not cleared.
      const send = async (batch: Message[]): Promise<void> => {
        if (errors.length > 0) return;
        try {
          await publish(route, batch);
          for (const { id } of batch) delivery.done.add(id);
        } catch (error) {
          errors.push(error);
        }
      };
      // Within one run no two events share a key, so only the runs need to keep their order.
      for (const ofOneRun of groupBy(messages, ({ id }) => id.split('/')[0] ?? '')) {
        await pMap(chunk(ofOneRun, channelOf(route).batchSize), send, { concurrency: BATCHES_IN_FLIGHT });
      }
      if (errors.length > 0) delivery.failures.push(`route ${messages[0].route}: ${messageOf(errors[0])}`);
    }),
  );
  return delivery;
}

/** The digests of a route that has been removed go to the default one. Events with no topic have no reader. */
function routeFor([{ route: name, kind }]: NonEmpty<Message>, routes: Route[]): Route | undefined {
  return routes.find((route) => route.name === name) ?? (kind === 'digest' ? routes[0] : undefined);
}
