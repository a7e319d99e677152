import type { Backlog } from '../model/backlog.ts';
import type { Digest, RunInfo } from '../model/digest.ts';
import type { Finding } from '../model/finding.ts';
import type { Message } from '../model/message.ts';
import { backlogOf, catchUp, delayNotice } from './backlog.ts';
import { hasNews } from './layout/headline.ts';
import { channelOf, CHANNELS } from './registry.ts';

/** Puts a digest, and any backlog of its route, in the route's form. A route with no news gets nothing. */
export function compose(
  digest: Digest,
  run: RunInfo,
  backlog?: Backlog,
  findings: ReadonlyMap<string, Finding> = new Map(),
): Message[] {
  const { route } = digest;
  const channel = channelOf(route);
  // Pages depend on what is open already, so `nextIncidents` makes them.
  if ('page' in channel) return [];
  if ('events' in channel) return channel.events(digest, run, findings);
  // Trouble with the auditor, and its suppressions, are for those who run it.
  const coversAll = [route.accounts, route.tags, route.rules, route.namespaces, route.products].every(
    (filter) => filter === undefined,
  );
  const info = coversAll ? run : { ...run, warnings: [], footnotes: [] };
  const caughtUp = catchUp(digest, info, backlog, findings);
  if (!hasNews(caughtUp.digest, { ...info, warnings: caughtUp.warnings })) return [];
  const shown = { ...info, warnings: [...delayNotice(caughtUp), ...caughtUp.warnings] };
  let message: Message = { id: `${run.runId}/${route.name}`, route: route.name, kind: 'digest', body: '' };
  // In every form, since the route may change channel or be removed while the message waits.
  for (const each of Object.values(CHANNELS))
    if ('render' in each) message = { ...message, ...each.render(caughtUp.digest, shown) };
  return [{ ...message, backlog: backlogOf(caughtUp) }];
}
