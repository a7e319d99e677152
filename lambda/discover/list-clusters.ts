import {
  DescribeClusterCommand,
  EKSClient,
  paginateListClusters,
  type Cluster as EksCluster,
} from '@aws-sdk/client-eks';
import { partition } from '@aws-sdk/util-endpoints';
import pMap from 'p-map';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import type { ClusterFilter } from '../config/reach.ts';
import { messageOf, nameOf } from '../errors.ts';
import { unique } from '../lists.ts';
import type { Discovery, Member } from '../model/fleet.ts';
import type { Cluster } from '../model/snapshot/cluster.ts';
import { whyFilteredOut } from './cluster-filter.ts';
import type { AssumeRole } from './roles.ts';

/** EKS publishes no rate limit for DescribeCluster, so stay modest. */
const DESCRIBES_IN_FLIGHT = 4;

export interface RegionAccess {
  account: string;
  region: string;
  roleArn: string;
}

type Listing = Pick<Discovery, 'members' | 'excluded'>;

/** Throws if the list is incomplete. A cluster that cannot be described is still a member. */
export async function listClusters(
  place: RegionAccess,
  assumeRole: AssumeRole,
  filter: ClusterFilter = {},
  abortSignal?: AbortSignal,
): Promise<Listing> {
  const eks = eksClient(place, assumeRole);
  const names: string[] = [];
  for await (const page of paginateListClusters({ client: eks }, {}, { abortSignal }))
    names.push(...(page.clusters ?? []));

  const listing: Listing = { members: [], excluded: [] };
  await pMap(
    unique(names),
    async (name) => {
      const id = `arn:${partition(place.region).name}:eks:${place.region}:${place.account}:cluster/${name}`;
      const cluster = { id, name, ...place };
      const byName = whyFilteredOut(filter, name);
      if (byName !== undefined) {
        listing.excluded.push({ id, reason: byName });
        return;
      }
      try {
        const { cluster: described = {} } = await eks.send(new DescribeClusterCommand({ name }), {
          abortSignal,
        });
        const status = described.status ?? 'ACTIVE';
        const reason =
          status === 'ACTIVE' || status === 'UPDATING'
            ? whyFilteredOut(filter, name, described.tags ?? {})
            : `its status is ${status}`;
        if (reason === undefined) listing.members.push(memberOf(cluster, described));
        else listing.excluded.push({ id, reason });
      } catch (error) {
        // Deleted since it was listed.
        if (nameOf(error) === 'ResourceNotFoundException') return;
        listing.members.push({ cluster, unreachable: { reason: 'not-described', error: messageOf(error) } });
      }
    },
    { concurrency: DESCRIBES_IN_FLIGHT, signal: abortSignal },
  );
  return listing;
}

/** Whether EKS says that a cluster which was listed has gone since, or is going. Throws if EKS does not say. */
export async function isDeleted(
  { name, region = '', roleArn = '' }: Cluster,
  assumeRole: AssumeRole,
  abortSignal: AbortSignal,
): Promise<boolean> {
  try {
    const eks = eksClient({ region, roleArn }, assumeRole);
    const { cluster } = await eks.send(new DescribeClusterCommand({ name }), { abortSignal });
    // One that is being created has taken the name of the one that was listed.
    return cluster?.status === 'DELETING' || cluster?.status === 'CREATING';
  } catch (error) {
    if (nameOf(error) === 'ResourceNotFoundException') return true;
    throw error;
  }
}

function eksClient({ region, roleArn }: Omit<RegionAccess, 'account'>, assumeRole: AssumeRole): EKSClient {
  return new EKSClient({ ...AWS_CLIENT_OPTIONS, region, credentials: () => assumeRole(roleArn) });
}

function memberOf(cluster: Cluster, described: EksCluster): Member {
  const { endpoint: url, certificateAuthority, resourcesVpcConfig: network } = described;
  const caData = certificateAuthority?.data;
  const { remoteNodeNetworks = [], remotePodNetworks = [] } = described.remoteNetworkConfig ?? {};
  const remoteCidrs = [...remoteNodeNetworks, ...remotePodNetworks].flatMap(({ cidrs = [] }) => cidrs);
  return {
    vpc: network?.vpcId === undefined ? undefined : { id: network.vpcId, remoteCidrs },
    apiLogging: described.logging?.clusterLogging?.some(
      ({ enabled, types }) => enabled && types?.includes('api'),
    ),
    cluster: {
      ...cluster,
      tags: described.tags,
      authenticationMode: described.accessConfig?.authenticationMode,
      publicEndpoint: network?.endpointPublicAccess,
      privateEndpoint: network?.endpointPrivateAccess,
      publicAccessCidrs: network?.publicAccessCidrs,
      securityGroupId: network?.clusterSecurityGroupId,
      autoMode: described.computeConfig?.enabled,
      localClusterId: described.outpostConfig && described.id,
    },
    ...(url && caData
      ? { endpoint: { url, caData } }
      : { unreachable: { reason: 'not-described', error: 'DescribeCluster gave no endpoint or no CA' } }),
  };
}
