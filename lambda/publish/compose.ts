import type { Backlog } from '../model/backlog.ts';
import type { Digest, RunInfo } from '../model/digest.ts';
import type { Finding } from '../model/finding.ts';
import type { Message } from '../model/message.ts';
import { backlogOf, catchUp, delayNotice } from './backlog.ts';
import { renderEmail } from './channels/email/email.ts';
import { eventMessages } from './channels/events/events.ts';
import { renderSlack } from './channels/slack/render.ts';
import { hasNews } from './layout/headline.ts';

/** Puts a digest, and any backlog of its route, in the route's form. A route with no news gets nothing. */
export function compose(
  digest: Digest,
  run: RunInfo,
  backlog?: Backlog,
  findings: ReadonlyMap<string, Finding> = new Map(),
): Message[] {
  const { route } = digest;
  if (route.channel === 'events') return eventMessages(digest, run);
  // Trouble with the auditor, and its suppressions, are for those who run it.
  const coversAll = route.accounts === undefined && route.tags === undefined;
  const info = coversAll ? run : { ...run, warnings: [], footnotes: [] };
  const caughtUp = catchUp(digest, info, backlog, findings);
  if (!hasNews(caughtUp.digest, { ...info, warnings: caughtUp.warnings })) return [];
  const shown = { ...info, warnings: [...delayNotice(caughtUp), ...caughtUp.warnings] };
  // In both forms, since the route may change channel or be removed while the message waits.
  const forms = { ...renderEmail(caughtUp.digest, shown), slack: renderSlack(caughtUp.digest, shown) };
  return [
    {
      id: `${run.runId}/${route.name}`,
      route: route.name,
      kind: 'digest',
      ...forms,
      backlog: backlogOf(caughtUp),
    },
  ];
}
