import { matchesTags } from '../glob.ts';
import type { KnownCluster, Place } from '../model/ledger.ts';
import type { Route } from '../model/route.ts';
import { ORGANIZATION } from '../model/scope.ts';

export function coversCluster(
  { accounts, tags }: Route,
  cluster: Pick<KnownCluster, 'account' | 'tags'>,
): boolean {
  return (accounts?.includes(cluster.account ?? '') ?? true) && matchesTags(tags ?? {}, cluster.tags);
}

/** A route by tag is notified of an unreachable account or region only if it has a cluster there. */
export function coversPlace(
  route: Route,
  place: Place,
  clusters: ReadonlyMap<string, KnownCluster>,
): boolean {
  if (place.cluster !== undefined) return coversCluster(route, clusters.get(place.cluster) ?? place);
  // Any route's accounts may be among those that the Organization did not list.
  if (place.account === ORGANIZATION)
    return coversCluster(route, {}) || [...clusters.values()].some((each) => coversCluster(route, each));
  if (route.tags === undefined) return coversCluster(route, place);
  return [...clusters.values()].some(
    (cluster) =>
      cluster.account === place.account &&
      (place.region ?? cluster.region) === cluster.region &&
      coversCluster(route, cluster),
  );
}
