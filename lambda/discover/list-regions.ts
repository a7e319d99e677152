import { AccountClient, paginateListRegions } from '@aws-sdk/client-account';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import { unique } from '../lists.ts';
import type { AssumeRole } from './roles.ts';

/** Asked as the member role: naming an account instead needs trusted access, and fails for the management account. */
export async function enabledRegions(
  roleArn: string,
  homeRegion: string,
  assumeRole: AssumeRole,
  abortSignal: AbortSignal,
): Promise<string[]> {
  const client = new AccountClient({
    ...AWS_CLIENT_OPTIONS,
    region: homeRegion,
    credentials: () => assumeRole(roleArn),
  });
  const pages = paginateListRegions(
    { client },
    { RegionOptStatusContains: ['ENABLED', 'ENABLED_BY_DEFAULT'] },
    { abortSignal },
  );
  const regions: string[] = [];
  for await (const { Regions = [] } of pages)
    regions.push(...Regions.flatMap(({ RegionName }) => RegionName ?? []));
  // No account has none, and believing it would retire every cluster.
  if (regions.length === 0) throw new Error('ListRegions named no enabled region');
  return unique(regions);
}
