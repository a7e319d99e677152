import type { CollectorConfig } from '../config/reach.ts';
import { matchesTags } from '../glob.ts';
import { registeredNames } from '../model/collector-protocol.ts';
import type { Member } from '../model/fleet.ts';
import type { Cluster } from '../model/snapshot/cluster.ts';

/** The first listed collector that serves a cluster. What `serves` leaves out is the collector's own account and region. */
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

/**
 * Always in the cluster's own account, since it is handed the cluster's token. When the look-up failed,
 * the one that served the cluster last time is taken to be there still.
 */
export function registeredCollectorFor(
  member: Member,
  last: Cluster | undefined,
): CollectorConfig | undefined {
  const { registeredCollector, collectorLookupError, cluster } = member;
  const wanted = collectorLookupError === undefined ? registeredCollector : last?.collector;
  const name = registeredNames(member).find((candidate) => candidate === wanted);
  return name === undefined
    ? undefined
    : { name, account: cluster.account ?? '', region: cluster.region ?? '' };
}

/** Such a cluster has no address in its VPC, so the hub tries it before a collector does. */
export function isPublicOnly({ publicEndpoint, privateEndpoint }: Cluster): boolean {
  return publicEndpoint === true && privateEndpoint === false;
}
