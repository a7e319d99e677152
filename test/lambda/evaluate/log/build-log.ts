import type { LoggedFailure } from '../../../../lambda/model/snapshot/control-plane-log.ts';
import { unreachableSnapshot, type Snapshot } from '../../../../lambda/model/snapshot/snapshot.ts';
import { buildSnapshot, NOW } from '../build-snapshot.ts';

export const minutesBefore = (minutes: number, now = NOW) =>
  new Date(now.getTime() - minutes * 60_000).toISOString();

/** Ten minutes of failed calls to the base snapshot's webhook. */
export function loggedFailure(changes: Partial<LoggedFailure> = {}, now = NOW): LoggedFailure {
  const { name = 'check.example.com' } = changes;
  return {
    type: 'admission',
    name,
    failedOpen: false,
    kind: 'certificate-expired',
    error: `failed calling webhook "${name}": failed to call webhook: x509: certificate has expired or is not yet valid`,
    count: 20,
    inOverlap: 0,
    streak: { bursts: 4, lastBurst: minutesBefore(2, now) },
    firstSeen: minutesBefore(11, now),
    lastSeen: minutesBefore(1, now),
    ...changes,
  };
}

export function logWith(failures: LoggedFailure[], now = NOW, cutShort = false) {
  const value = { from: minutesBefore(70, now), to: now.toISOString(), cutShort, failures };
  return { controlPlaneLog: { status: 'read' as const, value } };
}

export const UNREAD_LOG = {
  controlPlaneLog: {
    status: 'forbidden',
    request: 'read the log',
    error: 'AccessDenied',
    reason: 'no-grant',
  },
} as const;

export function outOfReach(log: Pick<Snapshot, 'controlPlaneLog'>, now = NOW): Snapshot {
  return {
    ...unreachableSnapshot(buildSnapshot().cluster, { reason: 'timeout', error: 'no answer' }, now),
    ...log,
  };
}
