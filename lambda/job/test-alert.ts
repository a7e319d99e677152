import { isSpare, routesOf } from '../compare/routes.ts';
import type { Config } from '../config/config.ts';
import { messageOf } from '../errors.ts';
import { runIdAt } from '../evidence/layout.ts';
import type { Message, Publish } from '../model/message.ts';
import type { Route } from '../model/route.ts';
import { eventMessage } from '../publish/channels/events/events.ts';
import { prose, sections } from '../publish/channels/slack/markup.ts';
import { whyUnreceived } from '../publish/sns.ts';
import { inWords, oneLine } from '../text.ts';

interface RouteResult extends Pick<Route, 'channel' | 'destination'> {
  route: string;
  /** `queued`: the forwarder's queue took it, which says nothing yet of Slack. */
  outcome: 'accepted' | 'queued' | 'failed';
  /** Why it failed, or why nobody will receive what was accepted. */
  error?: string;
}

/** Sends one test message over every route, whatever the route filters. It reads and writes no state. */
export async function tryRoutes(config: Config, publish: Publish, now = new Date()): Promise<RouteResult[]> {
  const routes = routesOf(config).filter(
    (route) => route.destination !== undefined || !isSpare(route, config),
  );
  return Promise.all(
    routes.map(async (route): Promise<RouteResult> => {
      const { name, channel, destination } = route;
      const about = { route: name, channel, destination };
      try {
        await publish(route, [(channel === 'events' ? testEvent : testDigest)(route, config.name, now)]);
        return {
          ...about,
          outcome: channel === 'slack' && config.slackQueueUrl !== undefined ? 'queued' : 'accepted',
          error: await whyUnreceived(route),
        };
      } catch (error) {
        return { ...about, outcome: 'failed', error: oneLine(messageOf(error)) };
      }
    }),
  );
}

function testId(now: Date): string {
  return `test-${runIdAt(now)}`;
}

function testDigest({ name, alertAt, accounts, tags }: Route, fleet: string, now: Date): Message {
  const subject = `[${fleet}] Test of route ${name}`;
  const pairs = Object.entries(tags ?? {}).map(([key, value]) => `${key}=${value}`);
  const scope = [
    accounts && `in account ${inWords(accounts, 10)}`,
    pairs.length > 0 && `tagged ${inWords(pairs, 10)}`,
  ];
  const lines = [
    `This is a test of route ${name}, sent at ${now.toISOString()}. It needs no action.`,
    oneLine(
      `The route hears of findings that are ${alertAt} or worse, on every cluster ${scope.filter(Boolean).join(' ')}`,
    ) + '.',
  ];
  return {
    id: `${testId(now)}/${name}`,
    route: name,
    kind: 'digest',
    subject,
    body: lines.join('\n'),
    slack: { text: subject, blocks: sections([`*${fleet}*`, ...lines.map((line) => prose(line))]) },
  };
}

/** An `inform`, so that it opens no incident that nothing would close. */
function testEvent({ name }: Route, fleet: string, now: Date): Message {
  const runId = testId(now);
  const time = now.toISOString();
  return eventMessage(name, {
    schemaVersion: 1,
    id: `${runId}/${name}`,
    key: runId,
    action: 'inform',
    change: 'test',
    fleet,
    runId,
    time,
    firstSeen: time,
    finding: {
      id: runId,
      rule: 'test-alert',
      audit: 'reach',
      severity: 'info',
      resource: { kind: 'Route', name },
      summary: 'This is a test. It needs no action.',
    },
    report: 'none',
  });
}
