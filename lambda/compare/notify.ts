import { isAtLeast, type Severity } from '../model/finding.ts';
import type { News, RouteMemory, Tracked } from '../model/ledger.ts';
import type { Route } from '../model/route.ts';

/** What a route is to be notified of for one open finding, and what to remember for the next run. */
export function newsFor(
  route: Route,
  tracked: Tracked,
  concernsIt: boolean,
  isSilenced: boolean,
): { news?: News; closesPage?: boolean; memory?: RouteMemory } {
  const memory = memoryOf(route, tracked);
  const { runs = 0, told, muted, silenced, inDoubt } = memory ?? {};
  if (isSilenced && told !== undefined)
    return { closesPage: !silenced || inDoubt, memory: { told, muted: true, silenced: true } };
  if (tracked.suppressed !== undefined) return { memory: { told, muted: true, silenced } };
  if (tracked.change === 'unverified') return { memory };
  // The severity is kept, so that the route is still notified of the end.
  if (!concernsIt || !isAtLeast(tracked.severity, route.alertAt))
    return { memory: told && { told, muted, silenced, inDoubt } };

  const isKnown = told !== undefined && isAtLeast(told, tracked.severity);
  if (isKnown && !muted && !inDoubt) return { memory: { told } };
  if (told === undefined && runs + 1 < route.afterRuns) return { memory: { runs: runs + 1, muted } };
  const isWorse = told === undefined ? tracked.change === 'worsened' : !isKnown;
  return { news: muted ? 'unsuppressed' : isWorse ? 'worsened' : 'new', memory: { told: tracked.severity } };
}

export function wasNotified(route: Route, finding: Pick<Tracked, 'routes'>): boolean {
  return memoryOf(route, finding)?.told !== undefined;
}

/** Whether the route surely knows of an open finding as being at least this severe. */
export function knowsAs(route: Route, tracked: Tracked | undefined, severity: Severity): boolean {
  const { told, silenced, inDoubt } = (tracked && memoryOf(route, tracked)) ?? {};
  // Its page was closed by a silence that has ended.
  if (silenced && tracked?.suppressed === undefined) return false;
  return told !== undefined && !inDoubt && isAtLeast(told, severity);
}

/** The ids under which the route was notified of a finding, if it took over from others. */
export function keysOf(route: Pick<Route, 'name'>, finding: Pick<Tracked, 'routes'>): string[] | undefined {
  return memoryOf(route, finding)?.keys;
}

function memoryOf(
  { name }: Pick<Route, 'name'>,
  { routes }: Pick<Tracked, 'routes'>,
): RouteMemory | undefined {
  return Object.hasOwn(routes, name) ? routes[name] : undefined;
}

const HOUR_MS = 60 * 60 * 1000;
/** Scheduled runs start a little early or late, and a daily reminder should not creep. */
const SCHEDULE_JITTER_MS = 60_000;

export function isReminderDue(
  { remindEveryHours }: Route,
  remindedAt: string | undefined,
  now: string,
): boolean {
  if (remindEveryHours === undefined || remindedAt === undefined) return false;
  return Date.parse(now) - Date.parse(remindedAt) >= remindEveryHours * HOUR_MS - SCHEDULE_JITTER_MS;
}
