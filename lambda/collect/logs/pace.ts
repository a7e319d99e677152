import type { LogSlots, Member } from '../../model/fleet.ts';

// The lowest regional quota is 5 calls a second for each account. Batches run in processes that cannot talk to
// one another, so the clock is cut into slots of one call each, and discovery deals them out among the batches.

/** A little over a fifth of a second, for clocks that differ and calls that travel unevenly. */
export const SLOT_MS = 220;

const EVERY_SLOT: LogSlots = { first: 0, count: 1, outOf: 1 };

/** Gives each batch as many of a region's slots as it has clusters there. */
export function withLogSlots<Item extends Member>(batches: Item[][]): Item[][] {
  const totals = countByQuota(batches.flat());
  const dealt = new Map<string, number>();
  return batches.map((batch) => {
    const slots = new Map<string, LogSlots>();
    for (const [quota, count] of countByQuota(batch)) {
      const first = dealt.get(quota) ?? 0;
      slots.set(quota, { first, count, outOf: totals.get(quota) ?? count });
      dealt.set(quota, first + count);
    }
    return batch.map((member) => ({ ...member, logSlots: slots.get(quotaOf(member)) }));
  });
}

/** Takes the batch's next free slot, and returns when it begins. */
export type BookSlot = (member: Member, now: number) => number;

export function slotBook(): BookSlot {
  const nextFree = new Map<string, number>();
  return (member, now) => {
    const { first, count, outOf } = member.logSlots ?? EVERY_SLOT;
    const key = `${quotaOf(member)} ${first}`;
    let slot = Math.max(Math.ceil(now / SLOT_MS), nextFree.get(key) ?? 0);
    while (slot % outOf < first || slot % outOf >= first + count) slot++;
    nextFree.set(key, slot + 1);
    return slot * SLOT_MS;
  };
}

function quotaOf({ cluster: { account = '', region = '' } }: Member): string {
  return `${account} ${region}`;
}

function countByQuota(members: Member[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const quota of members.map(quotaOf)) counts.set(quota, (counts.get(quota) ?? 0) + 1);
  return counts;
}
