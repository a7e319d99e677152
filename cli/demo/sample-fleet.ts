import * as z from 'zod';
import type { Fleet } from '../../lambda/fleet/fleet.ts';
import { unique } from '../../lambda/lists.ts';
import { snapshotSchema } from '../../lambda/snapshot/snapshot.ts';
import recorded from './fleet/snapshots.json' with { type: 'json' };

/** A fleet that answers from recordings. `npm run demo:record` makes them in the lab. */
export function sampleFleet(): Fleet {
  const snapshots = z.array(snapshotSchema).parse(recorded);
  const places = snapshots.map(({ cluster: { account = '', region = '' } }) => ({ account, region }));
  return {
    discover: () =>
      Promise.resolve({
        members: snapshots.map(({ cluster }) => ({ cluster })),
        listed: unique(places, ({ account, region }) => `${account}/${region}`),
        failures: [],
        excluded: [],
      }),
    collect: ({ cluster }) => {
      const snapshot = snapshots.find((candidate) => candidate.cluster.id === cluster.id);
      return snapshot
        ? Promise.resolve(snapshot)
        : Promise.reject(new Error(`no recording of ${cluster.id}`));
    },
  };
}
