import {
  OrganizationsClient,
  paginateListAccounts,
  paginateListAccountsForParent,
  paginateListOrganizationalUnitsForParent,
  type Account,
} from '@aws-sdk/client-organizations';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import type { OrganizationConfig } from '../config/reach.ts';
import type { AssumeRole } from './roles.ts';

/**
 * Yields page by page, so that what was found before a failure can still be audited. One call at a time:
 * the rate limit of Organizations is shared with everything else that asks it.
 */
export async function* organizationAccounts(
  { units, roleArn }: OrganizationConfig,
  homeRegion: string,
  assumeRole: AssumeRole,
  abortSignal: AbortSignal,
): AsyncGenerator<Account> {
  const client = new OrganizationsClient({
    ...AWS_CLIENT_OPTIONS,
    region: homeRegion,
    ...(roleArn === undefined ? {} : { credentials: () => assumeRole(roleArn) }),
  });
  const options = { abortSignal };
  if (!units) {
    for await (const { Accounts = [] } of paginateListAccounts({ client }, {}, options)) yield* Accounts;
    return;
  }
  // The loop also visits the units that it adds, each once.
  const parents = new Set(units);
  for (const ParentId of parents) {
    for await (const { Accounts = [] } of paginateListAccountsForParent({ client }, { ParentId }, options))
      yield* Accounts;
    for await (const page of paginateListOrganizationalUnitsForParent({ client }, { ParentId }, options))
      for (const { Id } of page.OrganizationalUnits ?? []) if (Id !== undefined) parents.add(Id);
  }
}
