import { covers, inForce } from '../../lambda/compare/suppressions.ts';
import { worstFirst } from '../../lambda/model/finding.ts';
import { briefOf, type Brief, type KnownCluster, type Tracked } from '../../lambda/model/ledger.ts';
import type { Silence } from '../../lambda/model/silence.ts';
import type { SuppressionUse } from '../../lambda/model/suppression-use.ts';
import { statusInWords } from '../../lambda/render/summary.ts';
import type { LastRun } from './last-run.ts';

/** One interval passes between runs, and a run may take most of another. */
const INTERVALS_UNTIL_OVERDUE = 2;

export interface OpenFinding extends Brief, Pick<Tracked, 'firstSeen' | 'lastSeen' | 'suppressed'> {
  account?: string;
  region?: string;
  cluster?: Pick<KnownCluster, 'id' | 'name' | 'account' | 'region'>;
  /** The last run could not check it. */
  unverified: boolean;
  /** Routes that were notified, and routes whose message is not yet delivered. */
  notified: string[];
  waiting: string[];
  /** The id of the silence that covers it now. `suppressed` is as of the last run. */
  silence?: string;
}

export interface Status {
  schemaVersion: 1;
  fleet: string;
  time: string;
  /** A recheck does not count, since it would hide that the schedule has stopped. */
  lastRun: { id: string; startedAt: string; scheduleMinutes: number; overdue: boolean };
  clusters: number;
  /** Clusters, accounts and regions of which the list of open findings may be incomplete. No silence hides one. */
  unchecked: { id: string; name: string; status: string; reason: string }[];
  open: OpenFinding[];
  silences: (Silence & { matches: number })[];
  /** Those of the configuration. */
  suppressions: SuppressionUse[];
  warnings: string[];
}

export function statusOf(last: LastRun, stored: Silence[], now: Date): Status {
  const { report, outbox } = last;
  const { runId, startedAt, scheduleMinutes } = last.full;
  const silences = inForce(stored, now);
  const isStale = (time: string): boolean =>
    now.getTime() - Date.parse(time) > INTERVALS_UNTIL_OVERDUE * scheduleMinutes * 60_000;
  return {
    schemaVersion: 1,
    fleet: report.fleet,
    time: now.toISOString(),
    lastRun: { id: runId, startedAt, scheduleMinutes, overdue: isStale(startedAt) },
    clusters: report.ledger.clusters.length,
    unchecked: uncheckedIn(last, isStale),
    open: last.open
      .toSorted((a, b) => worstFirst(a, b) || a.firstSeen.localeCompare(b.firstSeen))
      .map((each) => openFinding(each, silences, last)),
    silences: silences.map((silence) => ({
      ...silence,
      matches: last.open.filter((each) => covers(silence, each, each.cluster)).length,
    })),
    suppressions: report.suppressions.filter(({ id, status }) => id === undefined && status !== 'expired'),
    warnings: [
      ...report.warnings,
      ...(outbox
        ? []
        : [
            'The state is lost, damaged or in another store, so it is not known which alerts were delivered.',
          ]),
    ],
  };
}

function openFinding(
  finding: LastRun['open'][number],
  silences: Silence[],
  { outbox = [], incidents }: LastRun,
): OpenFinding {
  const { id, place, cluster, firstSeen, lastSeen, suppressed } = finding;
  const routes = Object.keys(finding.routes).filter((route) => finding.routes[route]?.told);
  const waiting = routes.filter((route) => {
    // A page goes by the key of its incident, and an import by that of any finding that this one took over from.
    const keys = [
      id,
      ...(finding.routes[route]?.keys ?? []),
      ...incidents.filter(({ findings }) => findings.includes(id)).map(({ key }) => key),
    ];
    return outbox.some(
      (message) =>
        message.route === route &&
        (message.backlog?.news[id] ?? keys.some((key) => message.id.endsWith(key))),
    );
  });
  return {
    ...briefOf(finding),
    account: place.account,
    region: place.region,
    cluster: cluster && {
      id: cluster.id,
      name: cluster.name,
      account: cluster.account,
      region: cluster.region,
    },
    firstSeen,
    lastSeen,
    unverified: finding.change === 'unverified',
    notified: routes.filter((route) => !waiting.includes(route)),
    waiting,
    suppressed,
    silence: silences.find((silence) => covers(silence, finding, cluster))?.id,
  };
}

function uncheckedIn({ report, open }: LastRun, isStale: (time: string) => boolean): Status['unchecked'] {
  const results = new Map(report.clusters.map((result) => [result.id, result]));
  const reach = open.filter(({ audit }) => audit === 'reach');
  const scopes = reach
    .filter(({ place }) => place.cluster === undefined)
    .map(({ resource: { name }, summary }) => ({ id: name, name, status: 'unreachable', reason: summary }));
  const clusters = report.ledger.clusters.flatMap(({ id, name, readAt }) => {
    const result = results.get(id);
    const fault = reach.find(({ place }) => place.cluster === id);
    if (result ? result.status === 'audited' : !fault && readAt && !isStale(readAt)) return [];
    const cause = result?.findings.find((finding) => finding.id === fault?.id)?.cause;
    return {
      id,
      name,
      status: result ? statusInWords(result) : 'not in the last run',
      reason: cause ?? fault?.summary ?? `It was last tried at ${readAt ?? 'an unknown time'}.`,
    };
  });
  return [...scopes, ...clusters];
}
