import { setTimeout as sleep } from 'node:timers/promises';
import type { LimitFunction } from 'p-limit';
import { messageOf } from '../errors.ts';
import type { Member } from '../fleet/fleet.ts';
import { evaluate } from '../rules/evaluate.ts';
import { isAtLeast, type Audit, type Finding } from '../rules/finding.ts';
import { unreachableSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import type { FleetJob } from './job.ts';

const TIME_PER_READING_MS = 90_000;
/** A rollout passes through states that these audits see as faults. storedVersions it leaves alone. */
const DISTURBED_BY_ROLLOUTS: Audit[] = ['webhook', 'conversion', 'apiservice', 'operator'];

export interface Turn {
  /** Bounds how many clusters are talked to at once. A cluster that is waiting to be read again does not count. */
  inTurn: LimitFunction;
  /** In milliseconds since the epoch. */
  deadline: number;
}

export interface Last {
  snapshot: Snapshot;
  findings: Finding[];
}

/** Collects a snapshot. If it shows a fresh fault that could be a rollout, it waits and collects another. */
export async function observe(
  { fleet, config }: FleetJob,
  member: Member,
  last: Last | undefined,
  { inTurn, deadline }: Turn,
): Promise<Snapshot> {
  const collect = (earlier: Snapshot | undefined): Promise<Snapshot> =>
    inTurn(async () => {
      if (Date.now() >= deadline) throw new Error('the run was out of time before its turn came');
      return fleet.collect(member, Math.min(deadline, Date.now() + TIME_PER_READING_MS), earlier);
    }).catch((error: unknown) =>
      unreachableSnapshot(member.cluster, { reason: 'not-audited', error: messageOf(error) }, new Date()),
    );

  const first = await collect(last?.snapshot);
  const settleMs = config.settleSeconds * 1000;
  if (settleMs === 0 || Date.now() + settleMs >= deadline) return first;
  const known = new Set(faultsOfRollouts(last?.findings ?? []));
  if (faultsOfRollouts(evaluate(first).findings).every((id) => known.has(id))) return first;

  await sleep(settleMs);
  const second = await collect(first);
  // A second reading that saw less is no reason to forget the first.
  return evaluate(second).status === 'audited' ||
    (!second.unreachable && evaluate(first).status === 'partial')
    ? second
    : first;
}

function faultsOfRollouts(findings: Finding[]): string[] {
  return findings
    .filter(({ audit, severity }) => DISTURBED_BY_ROLLOUTS.includes(audit) && isAtLeast(severity, 'medium'))
    .map(({ id }) => id);
}
