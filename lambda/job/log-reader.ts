import { slotBook } from '../collect/logs/pace.ts';
import { tryLog } from '../collect/logs/try-log.ts';
import type { FleetAccess } from '../discover/access.ts';
import { memoize } from '../memoize.ts';
import type { ReadLog } from '../model/fleet.ts';

/** One for each `FleetAccess`, so that all who read logs through it share its turns. The hub reads, never a collector. */
export const logReader = memoize(({ config, assumeRole }: FleetAccess): ReadLog => {
  const bookSlot = slotBook();
  return async (member, deadline, last) => {
    const { roleArn } = member.cluster;
    if (!config.controlPlaneLogs || roleArn === undefined) return undefined;
    return tryLog(member, { credentials: () => assumeRole(roleArn), bookSlot }, deadline, last);
  };
});
