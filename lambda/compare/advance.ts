import { routesOf } from '../config/alerting.ts';
import type { Config } from '../config/config.ts';
import type { Digest, Raised } from '../model/digest.ts';
import { isAtLeast, type Finding } from '../model/finding.ts';
import type { Closed, KnownCluster, LastRead, Ledger, Tracked } from '../model/ledger.ts';
import type { Route } from '../model/route.ts';
import { silenceBriefSchema, type Silence } from '../model/silence.ts';
import type { SuppressionUse } from '../model/suppression-use.ts';
import { compare, currentIn, isHidden, isUnlisted, seenIn, type RunView } from './compare.ts';
import { isReminderDue, keysOf, knowsAs, newsFor, wasNotified } from './notify.ts';
import type { Timing } from './overlap.ts';
import { coversCluster, coversFinding, coversPlace, ownerOf } from './routes.ts';
import { covers, inForce, suppressor } from './suppressions.ts';

export interface RunFacts extends RunView, Timing {
  /** By cluster id: what this run's snapshot of it could read. */
  lastRead: ReadonlyMap<string, LastRead>;
  /** Sent once and not tracked. */
  weakened: { cluster: string; finding: Finding }[];
  silences?: Silence[];
}

interface Advance {
  ledger: Ledger;
  closed: Closed[];
  suppressions: SuppressionUse[];
  /** One for each route, empty or not. */
  digests: Digest[];
}

/** From the last ledger and one run to the next ledger and each route's digest. Pure. */
export function advance(earlier: Ledger, run: RunFacts, config: Config): Advance {
  const clusters = knownClusters(earlier, run);
  const clusterOf = ({ place }: Pick<Tracked, 'place'>): KnownCluster | undefined =>
    clusters.get(place.cluster ?? '');
  const { silences = [] } = run;
  const now = new Date(run.startedAt);
  const { reasonFor, uses } = suppressor([...config.suppressions, ...silences], now);
  const compared = compare(earlier.open, run);
  const tracked = compared.open.map((each) => ({ ...each, suppressed: reasonFor(each, clusterOf(each)) }));
  const active = inForce(silences, now);
  const silenceOf = tracked.map((each) => active.find((silence) => covers(silence, each, clusterOf(each))));
  const weakened = run.weakened.filter(
    ({ cluster, finding }) => reasonFor(finding, clusters.get(cluster)) === undefined,
  );
  const findings = new Map(seenIn(run).map(({ finding }) => [finding.id, finding]));
  const unverified = new Map(
    tracked.filter(({ change }) => change === 'unverified').map((each) => [each.id, each]),
  );

  // What a recheck did not look at keeps its last `change`, but is no news and counts towards no `afterRuns`.
  const asSeen = (each: Tracked): Tracked =>
    findings.has(each.id) ? each : { ...each, change: 'unverified' };

  const open = tracked.map((each): Tracked => ({ ...each, routes: {} }));
  const remindedAt: Ledger['remindedAt'] = {};
  const digests = routesOf(config).map((route): Digest => {
    const raised: Raised[] = [];
    const stillOpen: Digest['stillOpen'] = [];
    const silenced: Digest['silenced'] = [];
    tracked.forEach((each, index) => {
      const isInScope = coversPlace(route, each.place, clusters) && coversFinding(route, each);
      const isOldNews = knowsAs(route, unverified.get(each.standsInFor ?? ''), each.severity);
      const silence = silenceOf[index];
      const { news, closesPage, memory } = newsFor(
        route,
        asSeen(each),
        isInScope && !isOldNews,
        silence !== undefined,
      );
      const next = open[index];
      const finding = findings.get(each.id);
      const keys = keysOf(route, each);
      if (next && memory) next.routes[route.name] = { ...memory, ...(keys && { keys }) };
      if (news && finding)
        raised.push({
          news,
          finding,
          place: each.place,
          cluster: clusterOf(each),
          firstSeen: each.firstSeen,
          key: keys?.[0],
        });
      else if (closesPage && silence)
        silenced.push({ ...each, cluster: clusterOf(each), silence: silenceBriefSchema.parse(silence) });
      else if (isInScope && memory?.told && !memory.muted)
        stillOpen.push({ ...each, cluster: clusterOf(each) });
    });

    const since = Object.hasOwn(earlier.remindedAt, route.name) ? earlier.remindedAt[route.name] : undefined;
    const isReminder = !run.recheck && stillOpen.length > 0 && isReminderDue(route, since, run.startedAt);
    if (stillOpen.length + raised.length > 0)
      remindedAt[route.name] =
        isReminder || stillOpen.length === 0 ? run.startedAt : (since ?? run.startedAt);
    const keysInUse = new Set(
      open.flatMap((each, index) => (silenceOf[index] ? [] : (keysOf(route, each) ?? []))),
    );
    const keysToClose = (each: Pick<Tracked, 'routes'>): string[] | undefined =>
      keysOf(route, each)?.filter((key) => !keysInUse.has(key));
    return {
      route,
      clusters: run.clusters.filter((cluster) => coversCluster(route, clusters.get(cluster.id) ?? cluster)),
      raised: [...raised, ...weakenedFor(route, weakened, clusters, run.startedAt)],
      closed: compared.closed
        .filter((each) => wasNotified(route, each))
        .map((each) => ({ ...each, cluster: clusterOf(each), keys: keysToClose(each) })),
      silenced: silenced.map((each) => ({ ...each, keys: keysToClose(each) })),
      stillOpen,
      isReminder,
    };
  });

  const keepsListing = run.recheck !== undefined || run.superseded?.listing === true;
  const listedAt = keepsListing ? earlier.listedAt : run.listing?.to;
  const audited = new Set(run.clusters.map(({ id }) => id));
  const remaining = [...clusters.values()].filter(
    (cluster) =>
      keepsListing ||
      audited.has(cluster.id) ||
      isUnlisted(cluster, run.scope) ||
      isHidden(cluster, run.scope),
  );
  return {
    ledger: { clusters: remaining, listedAt, open, remindedAt },
    closed: compared.closed,
    suppressions: uses(),
    digests,
  };
}

/** Those of this run and of the last, so that a retired cluster can still be named. */
function knownClusters(earlier: Ledger, run: RunFacts): Map<string, KnownCluster> {
  const clusters = new Map(earlier.clusters.map((cluster) => [cluster.id, cluster]));
  const isCurrent = currentIn(run);
  for (const { id, name, account, region, tags: listedTags } of run.clusters) {
    const known = clusters.get(id);
    // Tags come with the listing. A cluster that could not be described has none, but its team must still be notified.
    const tags = run.superseded?.listing ? known?.tags : (listedTags ?? known?.tags);
    if (isCurrent({ cluster: id })) {
      const lastRead = { ...known?.lastRead, ...run.lastRead.get(id) };
      clusters.set(id, { id, name, account, region, tags, lastRead, readAt: run.readings?.get(id)?.to });
    } else if (known) clusters.set(id, { ...known, tags });
  }
  return clusters;
}

function weakenedFor(
  route: Route,
  weakened: RunFacts['weakened'],
  clusters: ReadonlyMap<string, KnownCluster>,
  now: string,
): Raised[] {
  return weakened.flatMap(({ cluster: id, finding }): Raised[] => {
    const cluster = clusters.get(id);
    if (!cluster || !coversCluster(route, cluster) || !isAtLeast(finding.severity, route.alertAt)) return [];
    if (!coversFinding(route, { rule: finding.rule, owner: ownerOf(finding) })) return [];
    return [
      {
        news: 'weakened',
        finding,
        cluster,
        place: { account: cluster.account, region: cluster.region, cluster: id },
        firstSeen: now,
      },
    ];
  });
}
