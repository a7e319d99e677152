import { advance } from '../../../lambda/compare/advance.ts';
import { configSchema } from '../../../lambda/config/config.ts';
import { EMPTY_LEDGER } from '../../../lambda/model/ledger.ts';
import { compose } from '../../../lambda/publish/compose.ts';
import { closed, digest, raised, route, RUN, saying, times } from './build-digest.ts';
import { clusterResult, finding } from './build-report.ts';
import { schemaErrors } from './event-schema.ts';

const messagesOf = (fields) =>
  compose(digest({ route: route({ name: 'events', channel: 'events' }), ...fields }), RUN);

test('a trigger and its resolution share a key, and both match the published schema', () => {
  const config = configSchema.parse({ eventsTopicArn: 'arn:aws:sns:us-east-1:111111111111:events' });
  let ledger = EMPTY_LEDGER;
  const events = [[finding()], []].flatMap((findings, index) => {
    const scope = { listed: [], failures: [], excluded: [] };
    const clusters = [clusterResult('prod', findings)];
    const next = advance(
      ledger,
      { ...RUN, scope, unlisted: [], clusters, lastRead: new Map(), weakened: [] },
      config,
    );
    ledger = next.ledger;
    return compose(next.digests[1], { ...RUN, runId: `run-${index}` }).map(({ body }) => JSON.parse(body));
  });
  expect(events).toMatchObject([
    { id: 'run-0/id', key: 'id', action: 'trigger', change: 'new', finding: finding() },
    { id: 'run-1/id', key: 'id', action: 'resolve', change: 'resolved' },
  ]);
  expect(events.flatMap(schemaErrors)).toEqual([]);
});

test('every other change matches the schema too', () => {
  const events = messagesOf({
    raised: ['worsened', 'unsuppressed', 'weakened'].map((news) => ({ ...raised(news), news })),
    closed: ['replaced', 'retired'].map((outcome) => closed(outcome, { outcome })),
  }).map(({ body }) => JSON.parse(body));
  expect(events.map(({ action }) => action)).toEqual(['trigger', 'trigger', 'inform', 'resolve', 'resolve']);
  expect(events.flatMap(schemaErrors)).toEqual([]);
});

test('the schema allows a field to be added at any depth, but none to be missing', () => {
  const event = JSON.parse(messagesOf({ raised: [raised('prod')] })[0].body);
  for (const object of [event, event.cluster, event.finding, event.finding.fix]) object.added = 1;
  expect(schemaErrors(event)).toEqual([]);
  expect(schemaErrors({ ...event, key: undefined })).toMatchObject([{ keyword: 'required' }]);
});

test('a finding on an account still has every attribute', () => {
  const [{ attributes, body }] = messagesOf({
    raised: [{ ...raised('x'), cluster: undefined, place: { account: '1' } }],
  });
  expect(attributes).toEqual({
    severity: 'critical',
    rule: 'webhook-service-missing',
    change: 'new',
    account: '1',
    cluster: 'none',
  });
  expect(schemaErrors(JSON.parse(body))).toEqual([]);
});

test.each(['検', '\u0000', '\uffff'])(
  'ten huge findings of %j fit one batch that SQS would take',
  (character) => {
    const batch = messagesOf({ raised: times(10, (i) => raised(`c${i}`, saying(character.repeat(50_000)))) });
    const wire = batch.map(({ body, attributes }) => body + JSON.stringify(attributes)).join('');
    expect(Buffer.byteLength(wire)).toBeLessThanOrEqual(262_144);
    expect(wire).not.toMatch(/[^ -~検…]/);
    expect(batch.flatMap(({ body }) => schemaErrors(JSON.parse(body)))).toEqual([]);
  },
);
