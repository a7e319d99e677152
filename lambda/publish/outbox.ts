import { groupBy, unique } from '../lists.ts';
import type { Digest, RunInfo } from '../model/digest.ts';
import type { Finding } from '../model/finding.ts';
import { NEWS } from '../model/ledger.ts';
import type { Message } from '../model/message.ts';
import { counted } from '../text.ts';
import { compose } from './compose.ts';

const MOST_ENDED_KEYS = 5_000;

/**
 * The outbox after a run. A route's digest takes the place of the one that waits for it, and an event
 * takes the place of an earlier one with the same key and action.
 */
export function nextOutbox(
  waiting: readonly Message[],
  digests: Digest[],
  run: RunInfo,
  findings: Finding[],
): Message[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const replaced = new Set<Message | undefined>();
  const composed = digests.flatMap((digest) => {
    const earlier = waiting.find(({ route, backlog }) => backlog && route === digest.route.name);
    replaced.add(earlier);
    return compose(digest, run, earlier?.backlog, byId);
  });
  const newestFirst = [...waiting.filter((message) => !replaced.has(message)), ...composed].reverse();
  return unique(newestFirst, (message) =>
    message.kind === 'event' ? `${actionOf(message)} ${keyOf(message)}` : message,
  ).reverse();
}

/** Findings that come and go under new ids would fill the state, so the oldest that have ended are dropped. */
export function trimEvents(outbox: readonly Message[]): { waiting: Message[]; warnings: string[] } {
  const newestFirst = outbox.filter(({ kind }) => kind === 'event').reverse();
  const ended = groupBy(newestFirst, keyOf).filter(([last]) => actionOf(last) !== 'trigger');
  const dropped = new Set(ended.slice(MOST_ENDED_KEYS).flat());
  return {
    waiting: outbox.filter((message) => !dropped.has(message)),
    warnings: groupBy(dropped, ({ route }) => route).map(
      (lost) =>
        `Route ${lost[0].route} has fallen too far behind, so it will not get ${counted(lost.length, 'event')} about the oldest findings ` +
        "that have ended. Close any incident whose key is not open in this run's report.",
    ),
  };
}

export function keyOf({ id }: Message): string {
  return id.slice(id.indexOf('/') + 1);
}

function actionOf({ attributes }: Message): 'trigger' | 'inform' | 'resolve' {
  if (NEWS.some((news) => news === attributes?.change)) return 'trigger';
  return attributes?.change === 'weakened' ? 'inform' : 'resolve';
}
