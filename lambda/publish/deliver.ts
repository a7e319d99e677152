import pMap from 'p-map';
import type { Route } from '../drift/routes.ts';
import { messageOf } from '../errors.ts';
import { chunk, groupBy, type NonEmpty } from '../lists.ts';
import type { Message, Publish } from './message.ts';

const SNS_MAX_BATCH_ENTRIES = 10;
const BATCHES_IN_FLIGHT = 16;

export interface Delivery {
  /** The ids of the messages that need not be kept. */
  done: Set<string>;
  failures: string[];
}

/** Each route gets its messages in order, and stops at its first failure. No route holds up another. */
export async function deliver(
  outbox: readonly Message[],
  routes: Route[],
  publish: Publish,
): Promise<Delivery> {
  const delivery: Delivery = { done: new Set(), failures: [] };
  await Promise.all(
    groupBy(outbox, ({ route }) => route).map(async (messages) => {
      const route = routeFor(messages, routes);
      const send = async (batch: Message[]): Promise<void> => {
        if (route) await publish(route, batch);
        for (const { id } of batch) delivery.done.add(id);
      };
      try {
        // Within one run no two events share a key, so only the runs need to keep their order.
        for (const ofOneRun of groupBy(messages, ({ id }) => id.split('/')[0] ?? '')) {
          await pMap(chunk(ofOneRun, SNS_MAX_BATCH_ENTRIES), send, { concurrency: BATCHES_IN_FLIGHT });
        }
      } catch (error) {
        delivery.failures.push(`route ${messages[0].route}: ${messageOf(error)}`);
      }
    }),
  );
  return delivery;
}

/** The digests of a route that has been removed go to the default one. Events with no topic have no reader. */
function routeFor([{ route: name, kind }]: NonEmpty<Message>, routes: Route[]): Route | undefined {
  return routes.find((route) => route.name === name) ?? (kind === 'digest' ? routes[0] : undefined);
}
