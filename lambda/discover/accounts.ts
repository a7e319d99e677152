import { GetCallerIdentityCommand, type STSClient } from '@aws-sdk/client-sts';
import type { Config } from '../config/config.ts';
import { unique } from '../lists.ts';
import { ORGANIZATION, type Scope } from '../model/scope.ts';
import type { AssumeRole } from './roles.ts';
import { scopeFailure } from './scope-failure.ts';
import type { TimeLimit } from '../time-limit.ts';

interface Accounts extends Pick<Scope, 'failures' | 'excluded' | 'organizationListed'> {
  accounts: string[];
}

/** Those listed and those of the Organization; with neither configured, the caller's own. */
export async function accountsToAudit(
  { accounts: named, organization }: Config,
  sts: STSClient,
  assumeRole: AssumeRole,
  { within, signal }: TimeLimit,
): Promise<Accounts> {
  if (!organization)
    return { accounts: unique(named ?? [await within(() => ownAccount(sts))]), failures: [], excluded: [] };

  const accounts = new Set(named);
  const reasons = new Map<string, string>();
  const failures: Scope['failures'] = [];
  try {
    await within(async () => {
      const { organizationAccounts } = await import('./list-organization.ts');
      const found = organizationAccounts(organization, await sts.config.region(), assumeRole, signal);
      for await (const { Id, State = 'ACTIVE' } of found) {
        if (Id === undefined) continue;
        if (State !== 'ACTIVE') reasons.set(Id, `the account's state is ${State}`);
        else if (organization.excludeAccounts.includes(Id) && !named?.includes(Id))
          reasons.set(Id, 'it is in organization.excludeAccounts');
        else accounts.add(Id);
      }
    });
  } catch (error) {
    failures.push(scopeFailure({ account: ORGANIZATION, roleArn: organization.roleArn }, error));
  }
  return {
    accounts: [...accounts].filter((account) => !reasons.has(account)),
    failures,
    excluded: [...reasons].map(([id, reason]) => ({ id, reason })),
    organizationListed: failures.length === 0,
  };
}

async function ownAccount(sts: STSClient): Promise<string> {
  const { Account } = await sts.send(new GetCallerIdentityCommand({}));
  if (Account === undefined) throw new Error('STS did not say which account this is');
  return Account;
}
