import { GetCallerIdentityCommand, type STSClient } from '@aws-sdk/client-sts';
import pLimit from 'p-limit';
import type { Config } from '../config/config.ts';
import { messageOf, nameOf } from '../errors.ts';
import { unique } from '../lists.ts';
import type { ScopeFailure } from '../rules/reach/scope-unreachable.ts';
import type { Discovery } from './fleet.ts';
import { listClusters } from './list-clusters.ts';
import { memberRoleArn, type AssumeRole } from './roles.ts';

const PLACES_IN_FLIGHT = 16;

/** Lists the clusters of every account and region. One that fails is recorded and never stops the others. */
export async function discoverClusters(
  config: Config,
  sts: STSClient,
  assumeRole: AssumeRole,
): Promise<Discovery> {
  const homeRegion = await sts.config.region();
  const regions = unique(config.regions ?? [homeRegion]);
  const accounts = unique(config.accounts ?? [await ownAccount(sts)]);

  const discovery: Discovery = { members: [], listed: [], failures: [], excluded: [] };
  const inTurn = pLimit(PLACES_IN_FLIGHT);
  const attempt = async (
    where: Omit<ScopeFailure, 'code' | 'error'>,
    work: () => Promise<unknown>,
  ): Promise<boolean> => {
    try {
      await inTurn(work);
      return true;
    } catch (error) {
      discovery.failures.push({ ...where, code: nameOf(error) ?? 'Error', error: messageOf(error) });
      return false;
    }
  };

  await Promise.all(
    accounts.map(async (account) => {
      const roleArn = memberRoleArn({ account, region: homeRegion }, config.roleName);
      if (!(await attempt({ account, roleArn }, () => assumeRole(roleArn)))) return;
      await Promise.all(
        regions.map((region) =>
          attempt({ account, region, roleArn }, async () => {
            const { members, excluded } = await listClusters({ account, region, roleArn }, assumeRole);
            discovery.members.push(...members);
            discovery.excluded.push(...excluded);
            discovery.listed.push({ account, region });
          }),
        ),
      );
    }),
  );
  discovery.members.sort((a, b) => a.cluster.id.localeCompare(b.cluster.id));
  return discovery;
}

async function ownAccount(sts: STSClient): Promise<string> {
  const { Account } = await sts.send(new GetCallerIdentityCommand({}));
  if (Account === undefined) throw new Error('STS did not say which account this is');
  return Account;
}
