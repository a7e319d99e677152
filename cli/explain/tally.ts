import { unique } from '../../lambda/lists.ts';
import { truncate } from '../../lambda/text.ts';
import {
  classify,
  mayMatter,
  startsAMessage,
  UPDATE_CONFLICT,
  type Reading,
  type Verdict,
} from './classify.ts';
import { recordJoiner, type LogRecord } from './records.ts';
import type { LogTime } from './timestamp.ts';

/** Beyond this many, groups lose their names, so that no log can make memory grow. */
const MOST_GROUPS = 1_000;
const SAMPLE_LENGTH = 400;
const MINUTE_MS = 60_000;
/** Replicas race when they start and when a certificate is renewed. A fight goes on, minute after minute. */
const ENDLESS = { minutes: 10, longestMeanGapMs: 15 * MINUTE_MS, countWithoutTimes: 100 };
const VERDICT_ORDER: Verdict[] = ['fault', 'unknown', 'harmless'];

export interface Entry extends Reading {
  count: number;
  firstSeen?: string;
  lastSeen?: string;
  sample: string;
}

interface Group {
  reading: Reading;
  count: number;
  sample: string;
  first?: LogTime;
  last?: LogTime;
  /** A few of the minutes in which it was seen: enough to tell a burst from a fight. */
  minutes: Set<number>;
}

export async function explainLines(
  batches: AsyncIterable<string[]>,
): Promise<{ lines: number; entries: Entry[] }> {
  const groups = new Map<string, Group>();
  let lines = 0;
  let endOfLog = -Infinity;
  const joiner = recordJoiner((record) => {
    endOfLog = Math.max(endOfLog, record.time?.ms ?? -Infinity);
    if (mayMatter(record.text))
      for (const reading of unique(classify(record.text), keyOf)) count(groups, reading, record);
  }, startsAMessage);
  for await (const batch of batches) {
    for (const line of batch) joiner.add(line);
    lines += batch.filter((line) => line.trim() !== '').length;
  }
  joiner.flush();

  const entries = [...groups.values()].map((group): Entry => {
    const { reading, count: total, first, last, sample } = group;
    const revised = reading.kind === UPDATE_CONFLICT ? ifEndless(group, endOfLog) : {};
    return { ...reading, ...revised, count: total, firstSeen: first?.text, lastSeen: last?.text, sample };
  });
  return {
    lines,
    entries: entries.sort(
      (a, b) => VERDICT_ORDER.indexOf(a.verdict) - VERDICT_ORDER.indexOf(b.verdict) || b.count - a.count,
    ),
  };
}

function keyOf({ kind, webhook, configuration, crd, groupKind }: Reading): string {
  return [kind, webhook, configuration, crd, groupKind].join(' ');
}

function count(groups: Map<string, Group>, named: Reading, { text, time }: LogRecord): void {
  const { kind, verdict, cause, nextStep } = named;
  const reading =
    groups.size < MOST_GROUPS || groups.has(keyOf(named)) ? named : { kind, verdict, cause, nextStep };
  let group = groups.get(keyOf(reading));
  if (!group) {
    // A copy, since a slice of a string keeps the whole chunk that it came from alive.
    group = structuredClone({
      reading,
      count: 0,
      sample: truncate(text, SAMPLE_LENGTH),
      minutes: new Set<number>(),
    });
    groups.set(keyOf(group.reading), group);
  }
  group.count++;
  if (!time) return;
  if (!group.first || time.ms < group.first.ms) group.first = time;
  if (!group.last || time.ms > group.last.ms) group.last = time;
  if (group.minutes.size < ENDLESS.minutes) group.minutes.add(Math.floor(time.ms / MINUTE_MS));
}

function ifEndless({ count: total, first, last, minutes }: Group, endOfLog: number): Partial<Reading> {
  if (!first || !last) {
    return total < ENDLESS.countWithoutTimes
      ? {}
      : {
          verdict: 'unknown',
          nextStep:
            'These lines have no times, so it cannot be told whether it has stopped. Use kubectl logs --timestamps.',
        };
  }
  const meanGapMs = (last.ms - first.ms) / total;
  const hasStopped = endOfLog - last.ms > Math.max(5 * MINUTE_MS, 3 * meanGapMs);
  if (minutes.size < ENDLESS.minutes || meanGapMs > ENDLESS.longestMeanGapMs || hasStopped) return {};
  return {
    kind: 'update-fight',
    verdict: 'fault',
    cause:
      'The conflict never stops, so two writers keep undoing each other: often a GitOps tool and the controller, or two releases.',
    nextStep:
      'See who writes it in managedFields. Have the GitOps tool ignore caBundle and rules, or remove the second release.',
  };
}
