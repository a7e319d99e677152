import {
  CloudWatchLogsClient,
  DescribeLogStreamsCommand,
  FilterLogEventsCommand,
  type CloudWatchLogsClientConfig,
} from '@aws-sdk/client-cloudwatch-logs';
import { AWS_CLIENT_OPTIONS } from '../../aws.ts';
import type { LogReading } from '../../model/snapshot/control-plane-log.ts';
import { LINE_FORMATS } from './parse-line.ts';
import { search, type FilterPage } from './search.ts';
import { tally, windowAfter } from './tally.ts';

/** A prefix would also match `kube-apiserver-audit-`, whose events hold whole objects. */
const API_STREAM = /^kube-apiserver-[0-9a-f]+$/;
/** Two pages of 50 cannot outgrow the 100 names that FilterLogEvents takes. */
const MOST_STREAM_PAGES = 2;
/** A stream's last event time is brought up to date only now and then. */
const STREAM_LAG_MS = 2 * 60 * 60_000;
/** An API server is never quiet for this long. If all its streams are, the log no longer arrives. */
const DEAD_STREAM_MS = 24 * 60 * 60_000;

export interface LogAccess extends Pick<CloudWatchLogsClientConfig, 'region' | 'credentials'> {
  logGroupName: string;
  /** Resolves when the next call may be sent. */
  pace: () => Promise<void>;
}

/** Undefined if the group has no live `api` stream. */
export async function readLog(
  { logGroupName, pace, ...access }: LogAccess,
  last: LogReading | undefined,
  abortSignal: AbortSignal,
): Promise<LogReading | undefined> {
  const client = new CloudWatchLogsClient({ ...AWS_CLIENT_OPTIONS, ...access });
  // At the last step, so that the SDK's retries wait their turn too.
  client.middlewareStack.add((next) => (request) => pace().then(() => next(request)), {
    step: 'deserialize',
  });

  const window = windowAfter(last, Date.now());
  const streams = await apiStreams(client, logGroupName, window.from, abortSignal);
  // With no names, the search would cover the audit streams.
  if (streams.names.length === 0) return undefined;

  const scope = { logGroupName, logStreamNames: streams.names, startTime: window.from, endTime: window.to };
  const filterPage: FilterPage = (request) =>
    client.send(new FilterLogEventsCommand({ ...scope, ...request }), { abortSignal });
  const found = await Promise.all(LINE_FORMATS.map((format) => search(filterPage, format, window.from)));
  const cutShort = [streams, ...found].some((part) => part.cutShort);
  return tally(window, { lines: found.flatMap(({ lines }) => lines), cutShort }, last);
}

async function apiStreams(
  client: CloudWatchLogsClient,
  logGroupName: string,
  since: number,
  abortSignal: AbortSignal,
): Promise<{ names: string[]; cutShort: boolean }> {
  const names: string[] = [];
  let nextToken: string | undefined;
  for (let pages = 0; pages < MOST_STREAM_PAGES; pages++) {
    const page = await client.send(
      new DescribeLogStreamsCommand({ logGroupName, orderBy: 'LastEventTime', descending: true, nextToken }),
      { abortSignal },
    );
    const streams = page.logStreams ?? [];
    names.push(
      ...streams
        .filter(({ lastEventTimestamp = Infinity }) => lastEventTimestamp >= Date.now() - DEAD_STREAM_MS)
        .map(({ logStreamName = '' }) => logStreamName)
        .filter((name) => API_STREAM.test(name)),
    );
    nextToken = page.nextToken;
    const oldest = streams.at(-1)?.lastEventTimestamp ?? Infinity;
    if (!nextToken || oldest < since - STREAM_LAG_MS) return { names, cutShort: false };
  }
  return { names, cutShort: true };
}
