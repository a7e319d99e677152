import type { Vpc } from '../collect/network/read-vpc.ts';
import { tryVpc } from '../collect/network/try-vpc.ts';
import type { AssumeRole } from '../discover/roles.ts';
import type { Member } from '../model/fleet.ts';
import type { Source } from '../model/snapshot/source.ts';

type VpcSource = Source<Vpc> | undefined;

export async function vpcOf(
  { cluster: { region, roleArn }, vpc }: Member,
  assumeRole: AssumeRole,
  deadline: number,
): Promise<VpcSource> {
  if (!vpc || roleArn === undefined) return undefined;
  return tryVpc(vpc.id, { region, credentials: () => assumeRole(roleArn) }, deadline);
}

type VpcReader = <Result>(
  member: Member,
  deadline: number,
  work: Promise<Result>,
) => Promise<[Result, VpcSource]>;

/** Reads a member's VPC beside other work. Readings are shared until no work is left, so none outlives its run. */
export function vpcReader(assumeRole: AssumeRole): VpcReader {
  const readings = new Map<string, Promise<VpcSource>>();
  let atWork = 0;
  return async (member, deadline, work) => {
    // In a shared VPC, each account sees its own interfaces.
    const key = JSON.stringify([member.cluster.roleArn, member.cluster.region, member.vpc?.id]);
    const reading = readings.get(key) ?? vpcOf(member, assumeRole, deadline);
    readings.set(key, reading);
    atWork++;
    try {
      return await Promise.all([work, reading]);
    } finally {
      if (--atWork === 0) readings.clear();
    }
  };
}
