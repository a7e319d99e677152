import { Readable } from 'node:stream';
import type { Client } from '../../../lambda/collect/kubernetes/client.ts';
import { readFailureEvents } from '../../../lambda/collect/kubernetes/events.ts';

const ERROR = 'failed calling webhook "a.b.c": failed to call webhook: Post "https://a.b.svc:443/": EOF';

const event = (message: string, minute: number, fields = {}) => ({
  metadata: { creationTimestamp: '2026-06-01T00:00:00Z' },
  involvedObject: { kind: 'ReplicaSet', namespace: 'shop', name: 'web' },
  reason: 'FailedCreate',
  lastTimestamp: `2026-06-01T00:0${minute}:00Z`,
  message,
  ...fields,
});

function eventsFrom(...items: object[]) {
  const refused = { status: { conditions: [{ type: 'ReplicaFailure', status: 'True' }] } };
  const client: Client = ({ path }, consume) =>
    consume(
      Readable.from([
        Buffer.from(JSON.stringify(path.endsWith('/events') ? { metadata: {}, items } : refused)),
      ]),
    );
  return readFailureEvents(client);
}

test("keeps only the API server's error, from the newest few events", async () => {
  const events = await eventsFrom(
    event('Back-off pulling image', 0),
    ...[1, 2, 3, 4].map((minute) => event(`password=x: ${ERROR}`, minute, { count: minute })),
  );
  expect(events).toMatchObject([4, 3, 2].map((count) => ({ count, message: ERROR, ongoing: true })));
});

test('reads an error that another program has quoted', async () => {
  expect(await eventsFrom(event(JSON.stringify(ERROR), 1))).toMatchObject([
    { message: expect.stringContaining(ERROR) },
  ]);
});

test('a ReplicaSet that is now refused for another reason does not keep the event alive', async () => {
  expect(await eventsFrom(event(ERROR, 1), event('exceeded quota', 2))).toMatchObject([{ ongoing: false }]);
});
