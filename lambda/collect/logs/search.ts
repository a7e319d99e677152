import type { FilterLogEventsRequest, FilterLogEventsResponse } from '@aws-sdk/client-cloudwatch-logs';
import { groupBy } from '../../lists.ts';
import { BURST_MINUTES } from '../../model/snapshot/control-plane-log.ts';
import type { LineFormat, ParsedLine } from './parse-line.ts';

const MOST_PAGES = 6;
const LINES_PER_PAGE = 2_000;
const NOISY_LINES = 50;
const LINES_PER_SAMPLE = 200;
/** A flood fills a page within one burst. Two samples from before that page tell an outage from a rollout. */
const SAMPLES_MS_BEFORE = [1, 2].map((nth) => nth * (BURST_MINUTES + 1) * 60_000);
/** CloudWatch Logs' own limit. */
const MOST_PATTERN_CHARACTERS = 1_024;

export interface LoggedLine extends ParsedLine {
  at: number;
}

export type FilterPage = (
  request: Pick<
    FilterLogEventsRequest,
    'filterPattern' | 'nextToken' | 'limit' | 'startFromHead' | 'endTime'
  >,
) => Promise<FilterLogEventsResponse>;

/**
 * Reads the lines of one format, newest first. A cache that cannot fill logs every second, so when a page
 * is not the last, the search starts again without the faults that have already been seen many times.
 */
export async function search(
  filterPage: FilterPage,
  { phrase, parse }: LineFormat,
  from: number,
): Promise<{ lines: LoggedLine[]; cutShort: boolean }> {
  const byId = new Map<string, LoggedLine>();
  const readPage: FilterPage = async (request) => {
    const page = await filterPage({ ...request, startFromHead: false });
    for (const { logStreamName, eventId, timestamp: at, message = '' } of page.events ?? []) {
      const line = parse(message);
      if (line && at !== undefined) byId.set(`${logStreamName ?? ''} ${eventId ?? ''}`, { ...line, at });
    }
    return page;
  };

  let filterPattern = `"${phrase}"`;
  let nextToken: string | undefined;
  for (let pages = 0; pages < MOST_PAGES; pages++) {
    const page = await readPage({ filterPattern, nextToken, limit: LINES_PER_PAGE });
    if (!page.nextToken) return { lines: [...byId.values()], cutShort: false };
    const narrower = withoutNoise(filterPattern, [...byId.values()]);
    if (narrower !== filterPattern && filterPattern === `"${phrase}"`) {
      const oldest = Math.min(...[...byId.values()].map(({ at }) => at));
      for (const endTime of SAMPLES_MS_BEFORE.map((ms) => oldest - ms).filter((time) => time > from))
        await readPage({ filterPattern, endTime, limit: LINES_PER_SAMPLE });
    }
    nextToken = narrower === filterPattern ? page.nextToken : undefined;
    filterPattern = narrower;
  }
  return { lines: [...byId.values()], cutShort: true };
}

function withoutNoise(pattern: string, lines: LoggedLine[]): string {
  return groupBy(lines, ({ marker }) => marker)
    .filter((same) => same.length >= NOISY_LINES)
    .sort((a, b) => b.length - a.length)
    .map(([{ marker }]) => ` -"${marker}"`)
    .reduce(
      (soFar, exclusion) =>
        soFar.includes(exclusion) || soFar.length + exclusion.length > MOST_PATTERN_CHARACTERS
          ? soFar
          : soFar + exclusion,
      pattern,
    );
}
