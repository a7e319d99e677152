import type { Scope } from '../fleet/fleet.ts';
import { isAtLeast, type Finding } from '../rules/finding.ts';
import { scopeFinding } from '../rules/reach/scope-unreachable.ts';
import type { ClusterResult } from '../rules/result.ts';
import { briefOf, type Closed, type Place, type Tracked } from './ledger.ts';

/** What one run saw. */
export interface Observation {
  startedAt: string;
  scope: Scope;
  clusters: ClusterResult[];
}

export interface Seen {
  finding: Finding;
  place: Place;
}

export function seenIn({ scope, clusters }: Observation): Seen[] {
  return [
    ...scope.failures.map((failure) => ({
      finding: scopeFinding(failure),
      place: { account: failure.account, region: failure.region },
    })),
    ...clusters.flatMap(({ id, account, region, findings }) =>
      findings.map((finding) => ({ finding, place: { account, region, cluster: id } })),
    ),
  ];
}

/** Sorts findings into new, worsened, unchanged, unverified and closed. Only fresh evidence closes one. */
export function compare(
  wasOpen: readonly Tracked[],
  observation: Observation,
): { open: Tracked[]; closed: Closed[] } {
  const { startedAt: now } = observation;
  const before = new Map(wasOpen.map((tracked) => [tracked.id, tracked]));
  const open = seenIn(observation).map(({ finding, place }): Tracked => {
    const earlier = before.get(finding.id);
    before.delete(finding.id);
    const change = earlier
      ? isAtLeast(earlier.severity, finding.severity)
        ? 'unchanged'
        : 'worsened'
      : 'new';
    return {
      ...briefOf(finding),
      place,
      change,
      firstSeen: earlier?.firstSeen ?? now,
      lastSeen: now,
      routes: earlier?.routes ?? {},
    };
  });

  const results = new Map(observation.clusters.map((cluster) => [cluster.id, cluster]));
  const newlyBroken = new Set(
    open
      .filter(({ change, severity }) => change !== 'unchanged' && isAtLeast(severity, 'medium'))
      .map(subjectOf),
  );
  const closed: Closed[] = [];
  for (const { change: _, ...absent } of before.values()) {
    const fate = fateOf(absent, results.get(absent.place.cluster ?? ''), observation.scope);
    if (fate === 'unverified') open.push({ ...absent, change: fate });
    else
      closed.push({
        ...absent,
        outcome: fate === 'resolved' && newlyBroken.has(subjectOf(absent)) ? 'replaced' : fate,
        closedAt: now,
      });
  }
  return { open, closed };
}

/** Whether the clusters of a place are unknown this run, because listing them failed. */
export function isUnlisted({ account, region }: Place, { failures }: Scope): boolean {
  return failures.some(
    (failure) => failure.account === account && (failure.region === undefined || failure.region === region),
  );
}

function fateOf(
  { rule, resource, place }: Omit<Tracked, 'change'>,
  result: ClusterResult | undefined,
  scope: Scope,
): 'resolved' | 'retired' | 'unverified' {
  if (result) {
    const wasSkipped = result.coverage.gaps.some(
      (gap) =>
        gap.rules.includes(rule) &&
        (!gap.resource || (gap.resource.kind === resource.kind && gap.resource.name === resource.name)),
    );
    return wasSkipped ? 'unverified' : 'resolved';
  }
  if (isUnlisted(place, scope)) return 'unverified';
  if (place.cluster !== undefined) return 'retired';
  const wasReached = [...scope.listed, ...scope.failures].some(
    ({ account, region }) =>
      account === place.account && (place.region === undefined || region === place.region),
  );
  return wasReached ? 'resolved' : 'retired';
}

function subjectOf({ place, audit, resource }: Omit<Tracked, 'change'>): string {
  return `${place.cluster ?? ''} ${audit} ${resource.kind}/${resource.name}`;
}
