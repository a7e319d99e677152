import { setTimeout as sleep } from 'node:timers/promises';
import type { LimitFunction } from 'p-limit';
import { messageOf } from '../errors.ts';
import type { Member } from '../fleet/fleet.ts';
import { evaluate } from '../rules/evaluate.ts';
import { isAtLeast, type Audit, type Finding } from '../rules/finding.ts';
import { weakenedProtections } from '../rules/webhook/protection-weakened.ts';
import { unreachableSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import type { AuditJob } from './job.ts';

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
  { fleet, config }: AuditJob,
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
  const { findings, status } = evaluate(first);
  if (!couldBeRollout({ snapshot: first, findings }, last)) return first;

  await sleep(settleMs);
  const second = await collect(first.counters.status === 'read' ? first : last?.snapshot);
  // A second reading that saw less is no reason to forget the first.
  return evaluate(second).status === 'audited' || (!second.unreachable && status === 'partial')
    ? second
    : first;
}

/** Whether a fault is new or worse, or a protection has gone, as when a release deletes a configuration to create it again. */
function couldBeRollout(now: Last, last: Last | undefined): boolean {
  const known = new Map(last?.findings.map(({ id, severity }) => [id, severity]));
  const isFresh = ({ id, audit, severity }: Finding): boolean =>
    DISTURBED_BY_ROLLOUTS.includes(audit) &&
    isAtLeast(severity, 'medium') &&
    !isAtLeast(known.get(id) ?? 'info', severity);
  return (
    now.findings.some(isFresh) ||
    (last !== undefined && weakenedProtections(last.snapshot, now.snapshot, last.findings).length > 0)
  );
}
