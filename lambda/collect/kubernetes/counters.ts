import { setTimeout as sleep } from 'node:timers/promises';
import { lookupBy } from '../../memoize.ts';
import { addReadings, noteMisses, sameProcessIn } from '../../model/snapshot/counter-history.ts';
import { freshFailures, isRunning, type Reading, type Series } from '../../model/snapshot/counters.ts';
import type { ReadProbe } from '../../model/snapshot/probe.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead, read, type Source } from '../../model/snapshot/source.ts';
import { calleesOf, type Wired } from '../../model/snapshot/wiring.ts';
import { searchProcesses, type Search } from './api-servers.ts';
import type { Client } from './client.ts';
import { readCounters } from './metrics.ts';
import { attempt } from './read.ts';

/** A failing cache retries once a second, so this is long enough to see several failures. */
export const SECOND_LOOK_MS = 3_500;

type Objects = Wired & Pick<Snapshot, 'readProbes'>;

const probesOfCrd = lookupBy(({ crd }: ReadProbe) => crd);

/** Reads whichever process the open connection leads to. */
export function takeReading(client: Client): Promise<Source<Reading>> {
  return attempt('get /metrics', readCounters(client));
}

/** Adds `first` to the earlier readings and, if a failure could be old or new, watches the counters for a moment. */
export async function followCounters(
  client: Client,
  objects: Objects,
  first: Source<Search>,
  { earlierReadings, secondLookMs }: { earlierReadings: readonly Reading[]; secondLookMs: number },
): Promise<Snapshot['counters']> {
  if (first.status !== 'read') return first;
  const { found, expected, wasCutShort } = first.value;
  const earlier = wasCutShort ? earlierReadings.map(asUnread) : noteMisses(earlierReadings, found, expected);
  const readings = addReadings(earlier, found, objects);
  const hasSeveral = readings.filter(isRunning).length > 1;
  const suspects = readings.slice(0, found.length).filter((reading) => {
    const isFirstReading = !sameProcessIn(earlier, reading);
    return reading.series.some(
      (series) =>
        (isFirstReading ? series.failed : freshFailures(reading, series)) > 0 &&
        needsWatching(series, objects, hasSeveral),
    );
  });
  if (secondLookMs === 0 || suspects.length === 0) return read(readings);

  await sleep(secondLookMs);
  const second = ifRead(await searchProcesses(client, suspects));
  return read(second ? addReadings(readings, second.found, objects) : readings);
}

/** A search that was cut short ends no process, but must not name one as read that it did not reach. */
function asUnread(reading: Reading): Reading {
  return reading.missed === 0 ? { ...reading, missed: 1 } : reading;
}

function needsWatching(series: Series, objects: Objects, hasSeveralProcesses: boolean): boolean {
  // A series outlives its webhook.
  if (series.type === 'mutating' || series.type === 'validating')
    return calleesOf(objects, series).length > 0;
  const outcome = probesOfCrd(objects.readProbes, series.name)[0]?.outcome;
  // A probe speaks only for the process that served it.
  return (
    outcome === 'forbidden' || outcome === 'inconclusive' || (outcome === 'passed' && hasSeveralProcesses)
  );
}
