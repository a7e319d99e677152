import { hostname, userInfo } from 'node:os';
import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { AWS_CLIENT_OPTIONS } from '../../lambda/aws.ts';
import type { Config } from '../../lambda/config/config.ts';
import { homeRegionOf } from '../../lambda/config/home-region.ts';

/** The identity that writes to the store: AWS's for a bucket, and this machine's for a folder. */
export async function authorFor(config: Config): Promise<string> {
  if (!config.store?.startsWith('s3://')) return `${userInfo().username}@${hostname()}`;
  const sts = new STSClient({ ...AWS_CLIENT_OPTIONS, region: await homeRegionOf(config) });
  const { Arn } = await sts.send(new GetCallerIdentityCommand());
  if (Arn === undefined) throw new Error('STS did not say whose credentials these are');
  return Arn;
}
