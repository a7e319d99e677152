import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, nameOf } from '../../errors.ts';
import type { Member } from '../../model/fleet.ts';
import type { ControlPlaneLog, LogReading, UnreadLog } from '../../model/snapshot/control-plane-log.ts';
import { within } from '../../time-limit.ts';
import type { BookSlot } from './pace.ts';
import type { LogAccess } from './read-log.ts';

/** Enough for the waiting that 200 clusters in one account and region bring. */
const TIME_TO_READ_MS = 150_000;

/** It never throws: the audit goes on without the log. */
export async function tryLog(
  member: Member,
  { credentials, bookSlot }: Pick<LogAccess, 'credentials'> & { bookSlot: BookSlot },
  deadline: number,
  last: LogReading | undefined,
): Promise<ControlPlaneLog> {
  if (member.apiLogging === false) return unread('logging-off', 'the api log type is not enabled');
  const { name, region } = member.cluster;
  const logGroupName = `/aws/eks/${name}/cluster`;
  try {
    const { readLog } = await import('./read-log.ts');
    const ms = Math.min(TIME_TO_READ_MS, deadline - Date.now());
    const value = await within(ms, new Error('CloudWatch Logs was not read in time'), (signal) => {
      const pace = (): Promise<void> => {
        const now = Date.now();
        return sleep(bookSlot(member, now) - now, undefined, { signal });
      };
      return readLog({ logGroupName, region, credentials, pace }, last, signal);
    });
    return value
      ? { status: 'read', value }
      : unread('no-streams', `${logGroupName} has no api stream that was written in the last day`);
  } catch (error) {
    return unread(reasonFor(error), messageOf(error));
  }
}

function reasonFor(error: unknown): UnreadLog['reason'] {
  if (/log class/i.test(messageOf(error))) return 'infrequent-access';
  if (nameOf(error) === 'ResourceNotFoundException') return 'no-group';
  // STS, which may refuse the role itself, says AccessDenied.
  return nameOf(error) === 'AccessDeniedException' ? 'no-grant' : 'error';
}

function unread(reason: UnreadLog['reason'], error: string): UnreadLog {
  const status = reason === 'no-grant' ? 'forbidden' : 'failed';
  return { status, request: "read the control plane's log", error, reason };
}
