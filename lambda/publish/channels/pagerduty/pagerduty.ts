import type { Channel } from '../channel.ts';
import { renderPage, testPage } from './page.ts';

export const pagerDuty: Channel = {
  batchSize: 1,
  // About three minutes at the pace that PagerDuty allows.
  mostPerRun: 300,
  page: renderPage,
  async send(destination, messages, options) {
    const { sendEvent } = await import('./send.ts');
    for (const message of messages) await sendEvent(destination, message, options);
  },
  testMessage: (route, run) => ({
    id: `${run.runId}/${route.name}`,
    route: route.name,
    kind: 'event',
    attributes: { change: 'test' },
    body: testPage(route, run),
  }),
  caveat: {
    outcome: 'accepted',
    text: "PagerDuty's test incident was resolved at once. Look for it among the service's resolved incidents.",
  },
};
