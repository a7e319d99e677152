import { compose } from '../../../lambda/publish/compose.ts';
import { digest, raised, route, RUN } from './build-digest.ts';
import { schemaErrors } from './event-schema.ts';

const product = { name: 'Ledger <!here>', release: '2.3.1' };
const messageFor = (channel: string) =>
  compose(digest({ route: route({ channel }), raised: [raised('prod', { product })] }), RUN)[0];

test('mail names the add-on and its release', () => {
  expect(messageFor('email').body).toMatch(/Add-on +Ledger <!here> 2\.3\.1/);
});

test('Slack names them, as text', () => {
  expect(JSON.stringify(messageFor('slack').slack)).toContain('*Add-on*  Ledger &lt;!here&gt; 2.3.1');
});

test('an event has them as fields', () => {
  const event = JSON.parse(messageFor('events').body);
  expect([event.finding.product, schemaErrors(event)]).toEqual([product, []]);
});
