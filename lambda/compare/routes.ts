import type { Config } from '../config/config.ts';
import { matchesTags } from '../glob.ts';
import type { KnownCluster, Place } from '../model/ledger.ts';
import type { Route } from '../model/route.ts';
import { ORGANIZATION } from '../model/scope.ts';

export function routesOf(config: Config): Route[] {
  const { alertAt, afterRuns, remindEveryHours } = config;
  const everything = { alertAt, afterRuns, remindEveryHours };
  const routes: Route[] = [
    { ...everything, name: 'default', channel: 'email', destination: config.topicArn },
  ];
  if (config.slackSecret !== undefined)
    routes.push({ ...everything, name: 'slack', channel: 'slack', destination: config.slackSecret });
  if (config.eventsTopicArn !== undefined)
    routes.push({
      alertAt,
      afterRuns,
      name: 'events',
      channel: 'events',
      destination: config.eventsTopicArn,
    });
  return [
    ...routes,
    ...config.routes.map(({ name, accounts, tags, topicArn, slackSecret, ...own }): Route => ({
      name,
      channel: slackSecret === undefined ? 'email' : 'slack',
      destination: slackSecret ?? topicArn,
      accounts,
      tags,
      alertAt: own.alertAt ?? alertAt,
      afterRuns: own.afterRuns ?? afterRuns,
      remindEveryHours: own.remindEveryHours ?? remindEveryHours,
    })),
  ];
}

/** The default route always exists, but a configuration with no `emails` may rely on its other routes alone. */
export function isSpare({ name }: Route, config: Config): boolean {
  return name === 'default' && config.emails.length === 0 && routesOf(config).length > 1;
}

export function coversCluster(
  { accounts, tags }: Route,
  cluster: Pick<KnownCluster, 'account' | 'tags'>,
): boolean {
  return (accounts?.includes(cluster.account ?? '') ?? true) && matchesTags(tags ?? {}, cluster.tags);
}

/** A route by tag hears of an unreachable account or region only if it has a cluster there. */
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
