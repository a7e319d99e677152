import { partition } from '@aws-sdk/util-endpoints';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Config } from '../config/config.ts';
import { unique } from '../lists.ts';
import type { Discovery, Fleet } from '../model/fleet.ts';
import type { Place } from '../model/ledger.ts';
import { OTHER_PARTITION, OUT_OF_TIME, type ScopeFailure } from '../model/scope.ts';
import type { FleetAccess } from './access.ts';
import { accountsToAudit } from './accounts.ts';
import { withCollectors } from './find-collectors.ts';
import { listClusters, type RegionAccess } from './list-clusters.ts';
import { memberRoleArn, type AssumeRole } from './roles.ts';
import { isDeniedByPolicy, scopeFailure } from './scope-failure.ts';
import { timeLimit, type TimeLimit } from '../time-limit.ts';

const ACCOUNTS_IN_FLIGHT = 16;
/** Each region has its own queue, so that one that is down cannot use up the time of the others. */
const LISTINGS_IN_FLIGHT_PER_REGION = 8;

interface Search {
  config: Config;
  homeRegion: string;
  assumeRole: AssumeRole;
  limit: TimeLimit;
  accountQueue: LimitFunction;
  regionQueues: Map<string, LimitFunction>;
  only: Place[] | undefined;
  found: Discovery;
}

export function eksDiscovery(access: FleetAccess): Pick<Fleet, 'discover'> {
  return { discover: (deadline, only) => discoverClusters(access, deadline, only) };
}

/**
 * Lists the clusters of every account and region. One that fails, or is not done by `deadline`, is recorded
 * and never stops the others.
 */
export async function discoverClusters(
  { config, sts, assumeRole }: FleetAccess,
  deadline = Infinity,
  only?: Place[],
): Promise<Discovery> {
  const homeRegion = await sts.config.region();
  const late = new Error('The deadline came before the list was complete');
  const limit = timeLimit(deadline - Date.now(), Object.assign(late, { name: OUT_OF_TIME }));
  try {
    const { accounts, ...scope } = await accountsToAudit(config, sts, assumeRole, limit);
    const search: Search = {
      config,
      homeRegion,
      assumeRole,
      limit,
      accountQueue: pLimit(ACCOUNTS_IN_FLIGHT),
      regionQueues: new Map(),
      only,
      found: { ...scope, members: [], listed: [] },
    };
    const wanted = accounts.filter((account) => only?.some((place) => place.account === account) ?? true);
    await Promise.all(wanted.map((account) => searchAccount(search, account)));
    const members = await withCollectors(search.found.members, assumeRole, deadline);
    return { ...search.found, members: members.sort((a, b) => a.cluster.id.localeCompare(b.cluster.id)) };
  } finally {
    limit.release();
  }
}

async function searchAccount(search: Search, account: string): Promise<void> {
  const { config, homeRegion, assumeRole, limit, accountQueue, only, found } = search;
  const roleArn = memberRoleArn({ account, region: homeRegion }, config.roleName);
  const where: Omit<ScopeFailure, 'code' | 'error'> = { account, roleArn };
  const enter = async (): Promise<string[]> => {
    await assumeRole(roleArn);
    if (config.regions !== 'all') return unique(config.regions ?? [homeRegion]);
    where.step = 'regions';
    const { enabledRegions } = await import('./list-regions.ts');
    return enabledRegions(roleArn, homeRegion, assumeRole, limit.signal);
  };
  let regions: string[];
  try {
    regions = await accountQueue(() => limit.within(enter));
  } catch (error) {
    found.failures.push(scopeFailure(where, error));
    return;
  }

  const outcomes = await Promise.all(
    regions
      .filter((region) => only?.some((place) => place.region === region) ?? true)
      .map((region) => searchRegion(search, { account, region, roleArn })),
  );
  const failures = outcomes.filter((failure) => failure !== undefined);
  const denials = config.regions === 'all' ? failures.filter(isDeniedByPolicy) : [];
  const [denial] = denials;
  // A policy that leaves no region is not a choice of regions: it shuts the auditor out.
  if (denial && denials.length === regions.length) {
    found.failures.push({ account, roleArn, code: denial.code, error: denial.error });
    return;
  }
  found.failures.push(...failures.filter((failure) => !denials.includes(failure)));
  for (const { region = '' } of denials) {
    (found.denied ??= []).push({ account, region });
    found.excluded.push({ id: `${account}/${region}`, reason: 'a service control policy denies the region' });
  }
}

async function searchRegion(search: Search, place: RegionAccess): Promise<ScopeFailure | undefined> {
  const { config, homeRegion, assumeRole, limit, regionQueues, found } = search;
  const { account, region } = place;
  const [home, own] = [partition(homeRegion).name, partition(region).name];
  if (own !== home)
    return { ...place, code: OTHER_PARTITION, error: `${region} is in ${own}; the auditor runs in ${home}` };

  const inTurn = regionQueues.get(region) ?? pLimit(LISTINGS_IN_FLIGHT_PER_REGION);
  regionQueues.set(region, inTurn);
  try {
    const { members, excluded } = await inTurn(() =>
      limit.within(() => listClusters(place, assumeRole, config.clusters, limit.signal)),
    );
    found.members.push(...members);
    found.excluded.push(...excluded);
    found.listed.push({ account, region });
    return undefined;
  } catch (error) {
    return scopeFailure(place, error);
  }
}
