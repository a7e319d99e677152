import { hasNews, type Digest, type RunInfo } from './digest.ts';
import { renderEmail } from './email.ts';
import { eventMessages } from './events.ts';
import type { Message } from './message.ts';
import { renderSlack } from './slack/render.ts';

/** Puts a digest in its route's form. A route with no news gets nothing. */
export function compose(digest: Digest, run: RunInfo): Message[] {
  const { route } = digest;
  if (route.channel === 'events') return eventMessages(digest, run);
  // Trouble with the auditor, and its suppressions, are for those who run it.
  const hearsOfAll = route.accounts === undefined && route.tags === undefined;
  const info = hearsOfAll ? run : { ...run, warnings: [], footnotes: [] };
  if (!hasNews(digest, info)) return [];
  // In both forms, since the route may change channel or be removed while the message waits.
  const forms = { ...renderEmail(digest, info), slack: renderSlack(digest, info) };
  return [{ id: `${run.runId}/${route.name}`, route: route.name, kind: 'digest', ...forms }];
}
