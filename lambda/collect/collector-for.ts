import type { CollectorConfig } from '../config/reach.ts';
import { matchesTags } from '../glob.ts';
import type { Cluster } from '../model/snapshot/cluster.ts';

/** The first collector that serves a cluster. What `serves` leaves out is the collector's own account and region. */
export function collectorFor(
  collectors: readonly CollectorConfig[],
  cluster: Cluster,
): CollectorConfig | undefined {
  return collectors.find(({ account, region, serves }) => {
    const { accounts = [account], regions = [region], tags = {} } = serves ?? {};
    return (
      accounts.includes(cluster.account ?? '') &&
      regions.includes(cluster.region ?? '') &&
      matchesTags(tags, cluster.tags)
    );
  });
}

/** Such a cluster has no address in its VPC, so the hub tries it before a collector does. */
export function isPublicOnly({ publicEndpoint, privateEndpoint }: Cluster): boolean {
  return publicEndpoint === true && privateEndpoint === false;
}
