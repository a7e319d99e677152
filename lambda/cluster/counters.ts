import { setTimeout as sleep } from 'node:timers/promises';
import { addReading, type Reading, type Series } from '../snapshot/counters.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { read, type Source } from '../snapshot/source.ts';
import { clientConfigsOf, wiringOf } from '../snapshot/wiring.ts';
import type { Client } from './client.ts';
import { readCounters } from './metrics.ts';
import { attempt } from './read.ts';

/** A failing cache retries once a second, so this is long enough to see several failures. */
export const SECOND_LOOK_MS = 3_500;

type Objects = Pick<Snapshot, 'mutating' | 'validating' | 'crds' | 'backends' | 'readProbes'>;

export function takeReading(client: Client): Promise<Source<Reading>> {
  return attempt('get /metrics', readCounters(client));
}

/** Adds `first` to the earlier readings and, if a failure could be old or new, watches the counters for a moment. */
export async function followCounters(
  client: Client,
  objects: Objects,
  first: Source<Reading>,
  { earlierReadings, secondLookMs }: { earlierReadings: readonly Reading[]; secondLookMs: number },
): Promise<Snapshot['counters']> {
  if (first.status !== 'read') return first;
  const add = (readings: readonly Reading[], reading: Reading): Reading[] =>
    addReading(readings, reading, (series) => wiringOf(objects, series));
  let readings = add(earlierReadings, first.value);
  if (
    secondLookMs === 0 ||
    !readings[0]?.series.some((series) => isSuspect(series, first.value, objects, earlierReadings))
  ) {
    return read(readings);
  }

  // With no request in between, both go over one connection, and so to one process.
  for (const waitMs of [0, secondLookMs]) {
    await sleep(waitMs);
    const next = await takeReading(client);
    if (next.status !== 'read') break;
    readings = add(readings, next.value);
  }
  return read(readings);
}

function isSuspect(series: Series, reading: Reading, objects: Objects, earlier: readonly Reading[]): boolean {
  if (series.failed === 0) return false;
  const seenBefore = earlier.some(
    ({ processStartSeconds }) => processStartSeconds === reading.processStartSeconds,
  );
  if (seenBefore && (series.recent?.at !== reading.takenAt || series.recent.failed === 0)) return false;
  const probe = objects.readProbes.find(({ crd }) => crd === series.name);
  if (series.type === 'conversion' || series.type === 'decode')
    return probe?.outcome === 'forbidden' || probe?.outcome === 'inconclusive';
  // A series outlives its webhook.
  return clientConfigsOf(objects, series).length > 0;
}
