import { matchesGlob, matchesTags } from '../glob.ts';
import type { Finding } from '../model/finding.ts';
import type { KnownCluster, Place, Tracked } from '../model/ledger.ts';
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

export function ownerOf({ product, namespaces }: Finding): Tracked['owner'] {
  return (product ?? namespaces) ? { product: product?.name, namespaces } : undefined;
}

/** A finding with no namespace or no add-on, such as an unreachable cluster, matches no route that names one. */
export function coversFinding(route: Route, { rule, owner }: Pick<Tracked, 'rule' | 'owner'>): boolean {
  const allows = (patterns: string[] | undefined, names: string[]): boolean =>
    patterns?.some((pattern) =>
      names.some((name) => matchesGlob(pattern.toLowerCase(), name.toLowerCase())),
    ) ?? true;
  return (
    allows(route.rules, [rule]) &&
    allows(route.namespaces, owner?.namespaces ?? []) &&
    allows(route.products, owner?.product === undefined ? [] : [owner.product])
  );
}
