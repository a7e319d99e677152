import type { EC2ClientConfig } from '@aws-sdk/client-ec2';
import { messageOf, nameOf } from '../../errors.ts';
import { read, type Source } from '../../model/snapshot/source.ts';
import { within } from '../../time-limit.ts';
import type { Vpc } from './read-vpc.ts';

const TIME_TO_READ_MS = 20_000;

export const DESCRIBE_VPC = 'describe the VPC';

/** It never throws: the audit goes on without EC2. */
export async function tryVpc(
  vpcId: string,
  access: Pick<EC2ClientConfig, 'region' | 'credentials'>,
  deadline: number,
): Promise<Source<Vpc>> {
  try {
    const { readVpc } = await import('./read-vpc.ts');
    const ms = Math.min(TIME_TO_READ_MS, deadline - Date.now());
    return read(
      await within(ms, new Error('EC2 did not answer'), (signal) => readVpc(vpcId, access, signal)),
    );
  } catch (error) {
    const status = nameOf(error) === 'UnauthorizedOperation' ? 'forbidden' : 'failed';
    return { status, request: DESCRIBE_VPC, error: messageOf(error) };
  }
}
