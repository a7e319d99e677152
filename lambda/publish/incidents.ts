import { groupBy, unique, type NonEmpty } from '../lists.ts';
import type { Digest, Raised, RunInfo } from '../model/digest.ts';
import { isAtLeast, worstFirst, type Finding } from '../model/finding.ts';
import type { Incident, Trail } from '../model/incident.ts';
import type { Message } from '../model/message.ts';
import type { Route } from '../model/route.ts';
import type { State } from '../model/state.ts';
import { sha256 } from '../sha256.ts';
import { keyOf } from './outbox.ts';
import { channelOf } from './registry.ts';

/** An open finding that a route has been notified of, and that is neither silenced nor suppressed. */
interface Member {
  id: string;
  /** The log-only findings that it took over from. */
  formerIds: string[];
  /** Absent if this run could not check it. */
  seen?: Raised;
  isNews: boolean;
}

/**
 * Keeps one incident open for each cause on each route that pages. It is resolved when it has no finding left,
 * whether they were fixed, silenced or retired, or the route was removed.
 */
export function nextIncidents(
  { incidents: earlier = [], outbox }: Pick<State, 'incidents' | 'outbox'>,
  digests: Digest[],
  run: RunInfo,
  findings: Finding[],
): { incidents: Incident[]; messages: Message[] } {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const wasOpen = new Map(earlier.map((incident) => [incident.key, incident]));
  // A later resolve replaces one that still waits, so it must reach the same places.
  const unresolved = new Map(outbox.filter(({ trail }) => trail).map((each) => [keyOf(each), each.trail]));
  const incidents: Incident[] = [];
  const messages: Message[] = [];
  const add = (
    { key, route, channel }: Incident,
    change: string,
    fields: Pick<Message, 'body' | 'trail'>,
  ): void => {
    messages.push({
      id: `${run.runId}/${key}`,
      route,
      kind: 'event',
      channel,
      attributes: { change },
      ...fields,
    });
  };

  for (const digest of digests) {
    const { route } = digest;
    const channel = channelOf(route);
    if (!('page' in channel)) continue;
    const own = earlier.filter((incident) => incident.route === route.name);
    for (const { key, members } of intoIncidents(membersOf(digest, byId), own, route, run)) {
      const trail = extended(wasOpen.get(key)?.trail ?? unresolved.get(key), route, run);
      const incident = {
        key,
        route: route.name,
        channel: route.channel,
        findings: members.map(({ id }) => id),
        trail,
      };
      incidents.push(incident);
      const [first, ...rest] = members.flatMap(({ seen }) => seen ?? []);
      const isDue = !wasOpen.has(key) || digest.isReminder || members.some(({ isNews }) => isNews);
      if (first && isDue) add(incident, 'new', { body: channel.page(key, [first, ...rest], digest, run) });
    }
  }
  const open = new Set(incidents.map(({ key }) => key));
  for (const ended of earlier.filter(({ key }) => !open.has(key)))
    add(ended, 'resolved', { body: ended.key, trail: ended.trail });
  return { incidents, messages };
}

/** News comes first, so that a page that is cut to fit still has the fix for the cluster that caused it. */
function membersOf({ route, raised, stillOpen }: Digest, findings: ReadonlyMap<string, Finding>): Member[] {
  return [
    // Weakened protection never ends, so nothing would resolve its incident.
    ...raised
      .filter(({ news }) => news !== 'weakened')
      .toSorted((a, b) => worstFirst(a.finding, b.finding))
      .map((seen) => ({ id: seen.finding.id, formerIds: seen.key ? [seen.key] : [], seen, isNews: true })),
    ...stillOpen.map(({ id, change, routes, place, cluster, firstSeen }): Member => {
      const finding = change === 'unverified' ? undefined : findings.get(id);
      const seen: Member['seen'] = finding && { news: 'new', finding, place, cluster, firstSeen };
      return { id, formerIds: routes[route.name]?.keys ?? [], seen, isNews: false };
    }),
  ];
}

function intoIncidents(
  members: Member[],
  earlier: Incident[],
  route: Route,
  { fleet }: RunInfo,
): { key: string; members: NonEmpty<Member> }[] {
  const keyById = new Map(earlier.flatMap(({ key, findings }) => findings.map((id) => [id, key] as const)));
  const joined = ({ id, formerIds }: Member): string | undefined =>
    [id, ...formerIds].map((each) => keyById.get(each)).find(Boolean);
  const keyByCause = new Map(
    members.filter(joined).map((member) => [member.seen?.finding.cause, joined(member)] as const),
  );
  const toJoin = ({ seen }: Member): string | undefined => {
    if (!seen || !isAtLeast(seen.finding.severity, route.alertAt)) return undefined;
    const { cause } = seen.finding;
    return keyByCause.get(cause) ?? `${fleet}/${route.name}/${sha256(cause).slice(0, 32)}`;
  };
  const keyFor = (member: Member): string => joined(member) ?? toJoin(member) ?? '';
  return groupBy(members.filter(keyFor), keyFor).map((same) => ({ key: keyFor(same[0]), members: same }));
}

function extended(trail: Trail | undefined, { destination, url }: Route, run: RunInfo): Trail {
  const addresses = [
    ...(trail?.addresses ?? []),
    ...(destination === undefined ? [] : [{ destination, url }]),
  ];
  return {
    since: trail?.since ?? run.startedAt,
    addresses: unique(addresses, (address) => `${address.destination} ${address.url ?? ''}`),
  };
}
