import pMap from 'p-map';
import { messageOf } from '../errors.ts';
import { groupBy } from '../lists.ts';
import { registeredNames } from '../model/collector-protocol.ts';
import type { Member } from '../model/fleet.ts';
import { isOpenToAll } from '../model/snapshot/cluster.ts';
import { timeLimit, type TimeLimit } from '../time-limit.ts';
import type { AssumeRole } from './roles.ts';

/** A hub with no route to Lambda must not hold up the audit for long. */
const TIME_TO_FIND_MS = 30_000;
const CLUSTERS_IN_FLIGHT_PER_REGION = 16;

type Exists = (name: string, member: Member) => Promise<boolean>;

/** Adds to each member the collector that has registered for it, or why that is not known. */
export async function withCollectors(
  members: readonly Member[],
  assumeRole: AssumeRole,
  deadline: number,
): Promise<Member[]> {
  const late = new Error('Lambda did not answer in time');
  const limit = timeLimit(Math.min(TIME_TO_FIND_MS, deadline - Date.now()), late);
  const exists = askOnce(assumeRole, limit);
  const regions = await Promise.all(
    groupBy(members, ({ cluster }) => cluster.region ?? '').map((group) =>
      pMap(group, (member) => withCollector(member, exists), { concurrency: CLUSTERS_IN_FLIGHT_PER_REGION }),
    ),
  ).finally(limit.release);
  return regions.flat();
}

async function withCollector(member: Member, exists: Exists): Promise<Member> {
  if (!member.endpoint || isOpenToAll(member.cluster)) return member;
  try {
    for (const name of registeredNames(member))
      if (await exists(name, member)) return { ...member, registeredCollector: name };
    return member;
  } catch (error) {
    return { ...member, collectorLookupError: messageOf(error) };
  }
}

/** The clusters of one VPC share an answer. */
function askOnce(assumeRole: AssumeRole, { within, signal }: TimeLimit): Exists {
  const answers = new Map<string, Promise<boolean>>();
  return (name, { cluster: { roleArn = '', region = '' } }) => {
    const key = `${roleArn} ${region} ${name}`;
    const answer =
      answers.get(key) ??
      within(async () => {
        const { collectorExists } = await import('./collector-exists.ts');
        return collectorExists(name, region, await assumeRole(roleArn), signal);
      });
    answers.set(key, answer);
    return answer;
  };
}
