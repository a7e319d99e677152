import assert from 'node:assert/strict';
import { eventually } from '../eventually.ts';
import type { Cluster } from './cluster.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions?limit=1';

/** API server flags. By default it compacts etcd every five minutes; zero means never. */
export const compactingEvery = (seconds: number) => [`--etcd-compaction-interval=${seconds}s`];

/** Waits until etcd is compacted past the last change to a CRD, so that a list from the watch cache cannot be continued. */
export function untilCrdsAreCompacted(cluster: Cluster) {
  return eventually(
    async () => {
      const { body } = await cluster.request(
        'GET',
        `${CRDS}&resourceVersion=1&resourceVersionMatch=NotOlderThan`,
      );
      assert.equal((await cluster.request('GET', `${CRDS}&continue=${body.metadata.continue}`)).status, 410);
    },
    { timeoutMs: 60_000, intervalMs: 500 },
  );
}
