import { isSpare, routesOf } from '../config/alerting.ts';
import type { Config } from '../config/config.ts';
import { messageOf } from '../errors.ts';
import { runIdAt } from '../evidence/layout.ts';
import type { Publish } from '../model/message.ts';
import { channelOf, whyUnreceived } from '../publish/registry.ts';
import { oneLine } from '../text.ts';
import type { TestAlertAnswer } from './doctor/protocol.ts';

/** Sends one test message over every route, whatever the route filters. It reads and writes no state. */
export async function tryRoutes(
  config: Config,
  publish: Publish,
  now = new Date(),
): Promise<TestAlertAnswer> {
  const run = { fleet: config.name, runId: `test-${runIdAt(now)}`, startedAt: now.toISOString() };
  const routes = routesOf(config).filter(
    (route) => route.destination !== undefined || !isSpare(route, config),
  );
  return Promise.all(
    routes.map(async (route): Promise<TestAlertAnswer[number]> => {
      const channel = channelOf(route);
      const about = { route: route.name, channel: route.channel, destination: route.destination };
      try {
        await publish(route, [channel.testMessage(route, run)]);
        const outcome = channel.isQueued?.(config) ? 'queued' : 'accepted';
        return { ...about, outcome, error: await whyUnreceived(route) };
      } catch (error) {
        return { ...about, outcome: 'failed', error: oneLine(messageOf(error)) };
      }
    }),
  );
}
