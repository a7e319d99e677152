import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '../../../lambda/model/message.ts';
import { deliver } from '../../../lambda/publish/deliver.ts';
import { route, times } from './build-digest.ts';

const ROUTES = [route(), route({ name: 'events', channel: 'events' })];
const event = (id: string): Message => ({ id, route: 'events', kind: 'event', body: '{}' });
const mail = (id: string, name = 'default'): Message => ({ id, route: name, kind: 'digest', body: 'text' });

test('after a failure it starts nothing more, waits for what is in flight, and counts that as done', async () => {
  const started: string[][] = [];
  const outbox = [...times(500, (i) => event(`1/${i}`)), event('2/0')];
  const { done, failures } = await deliver(outbox, ROUTES, async (_route, batch) => {
    const isFirst = started.push(batch.map(({ id }) => id)) === 1;
    await sleep(isFirst ? 5 : 50);
    if (isFirst) throw new Error('refused');
  });
  expect(started).toHaveLength(16);
  expect([...done].sort()).toEqual(started.slice(1).flat().sort());
  expect(failures).toEqual(['route events: refused']);
});

test("a run's messages wait for those of the run before, and for no other route", async () => {
  const arrived: string[] = [];
  const outbox = [event('1/a'), mail('1/default'), event('2/a'), mail('2/default')];
  await deliver(outbox, ROUTES, async (_route, [{ id }]) => {
    if (id === '1/a') await sleep(30);
    arrived.push(id);
  });
  expect(arrived).toEqual(['1/default', '2/default', '1/a', '2/a']);
});

test("a removed route's digests go to the default one, and events with no topic are dropped", async () => {
  const sent: string[] = [];
  const { done } = await deliver(
    [mail('1/team', 'team'), event('1/a')],
    [route()],
    async ({ name }, [{ id }]) => {
      sent.push(`${id} to ${name}`);
    },
  );
  expect(sent).toEqual(['1/team to default']);
  expect(done.size).toBe(2);
});

test('a route with a limit for each run keeps the rest, and says so', async () => {
  const pages = times(301, (i) => ({ ...event(`1/${i}`), route: 'pager', channel: 'pagerduty' }));
  const { done, held } = await deliver(
    pages,
    [route({ name: 'pager', channel: 'pagerduty' })],
    async () => undefined,
  );
  expect([done.size, done.has('1/300')]).toEqual([300, false]);
  expect(held).toEqual([expect.stringContaining('the next run sends the other 1')]);
});
