import {
  DescribeVpcsCommand,
  EC2Client,
  paginateDescribeNetworkInterfaces,
  paginateDescribeSecurityGroups,
  type EC2ClientConfig,
  type IpPermission,
  type NetworkInterface as Ec2Interface,
  type SecurityGroup as Ec2Group,
} from '@aws-sdk/client-ec2';
import { AWS_CLIENT_OPTIONS } from '../../aws.ts';
import { unique } from '../../lists.ts';
import type { NetworkInterface, Permission, SecurityGroup } from '../../model/snapshot/network.ts';

const PAGE_SIZE = 1_000;
const COVERS_TCP = ['tcp', '6', '-1'];
/** The VPC CNI, managed node groups and Auto Mode each name the cluster in a tag of their own. */
const CLUSTER_TAGS = ['cluster.k8s.amazonaws.com/name', 'eks:cluster-name', 'eks:eks-cluster-name'];
const GROUP_CLUSTER_TAG = /^kubernetes\.io\/cluster\/(.+)$/;

export interface VpcInterface extends NetworkInterface {
  description: string;
  /** Ranges that are delegated to it. */
  prefixes: string[];
  /** The clusters that its instance is a node of. */
  nodeOf: string[];
}

export interface Vpc {
  cidrs: string[];
  interfaces: VpcInterface[];
  groups: SecurityGroup[];
}

/** Lists the whole VPC, because no filter finds an address in a delegated prefix. */
export async function readVpc(
  vpcId: string,
  access: Pick<EC2ClientConfig, 'region' | 'credentials'>,
  abortSignal: AbortSignal,
): Promise<Vpc> {
  const client = new EC2Client({ ...AWS_CLIENT_OPTIONS, ...access });
  const Filters = [{ Name: 'vpc-id', Values: [vpcId] }];
  // One after another, so that a role without the actions is denied only once.
  const { Vpcs: [vpc] = [] } = await client.send(new DescribeVpcsCommand({ Filters }), { abortSignal });
  if (!vpc) throw new Error(`EC2 does not list ${vpcId}`);

  const paging = { client, pageSize: PAGE_SIZE };
  const groups: Ec2Group[] = [];
  for await (const page of paginateDescribeSecurityGroups(paging, { Filters }, { abortSignal }))
    groups.push(...(page.SecurityGroups ?? []));
  const clustersOfGroup = new Map(
    groups.map(({ GroupId = '', Tags = [] }) => [
      GroupId,
      Tags.flatMap(({ Key = '' }) => GROUP_CLUSTER_TAG.exec(Key)?.[1] ?? []),
    ]),
  );

  const interfaces: VpcInterface[] = [];
  // An account can hide the interfaces that AWS manages.
  const request = { Filters, IncludeManagedResources: true };
  for await (const page of paginateDescribeNetworkInterfaces(paging, request, { abortSignal }))
    interfaces.push(...(page.NetworkInterfaces ?? []).map((each) => interfaceOf(each, clustersOfGroup)));

  return {
    cidrs: present([
      vpc.CidrBlock,
      ...(vpc.CidrBlockAssociationSet ?? []).map(({ CidrBlock }) => CidrBlock),
      ...(vpc.Ipv6CidrBlockAssociationSet ?? []).map(({ Ipv6CidrBlock }) => Ipv6CidrBlock),
    ]),
    interfaces,
    groups: groups.map(({ GroupId = '', IpPermissions = [], IpPermissionsEgress = [] }) => ({
      id: GroupId,
      ingress: IpPermissions.flatMap(permissionOf),
      egress: IpPermissionsEgress.flatMap(permissionOf),
    })),
  };
}

function interfaceOf(described: Ec2Interface, clustersOfGroup: Map<string, string[]>): VpcInterface {
  const { Groups = [], PrivateIpAddresses = [], Ipv6Addresses = [], TagSet = [] } = described;
  const { Ipv4Prefixes = [], Ipv6Prefixes = [] } = described;
  const groups = present(Groups.map(({ GroupId }) => GroupId)).sort();
  return {
    id: described.NetworkInterfaceId ?? '',
    description: described.Description ?? '',
    groups,
    addresses: present([
      described.PrivateIpAddress,
      ...PrivateIpAddresses.map(({ PrivateIpAddress }) => PrivateIpAddress),
      ...Ipv6Addresses.map(({ Ipv6Address }) => Ipv6Address),
    ]),
    prefixes: present([
      ...Ipv4Prefixes.map(({ Ipv4Prefix }) => Ipv4Prefix),
      ...Ipv6Prefixes.map(({ Ipv6Prefix }) => Ipv6Prefix),
    ]),
    nodeOf: present([
      ...TagSet.filter(({ Key = '' }) => CLUSTER_TAGS.includes(Key)).map(({ Value }) => Value),
      // A load balancer's group carries the cluster's tag too.
      ...(described.Attachment?.InstanceId ? groups.flatMap((id) => clustersOfGroup.get(id)) : []),
    ]),
  };
}

function permissionOf(rule: IpPermission): Permission[] {
  const { IpProtocol = '', FromPort = 0, ToPort = 65_535 } = rule;
  const { UserIdGroupPairs = [], IpRanges = [], Ipv6Ranges = [], PrefixListIds = [] } = rule;
  if (!COVERS_TCP.includes(IpProtocol)) return [];
  return [
    {
      ...(IpProtocol === '-1' ? { fromPort: 0, toPort: 65_535 } : { fromPort: FromPort, toPort: ToPort }),
      groups: present(UserIdGroupPairs.map(({ GroupId }) => GroupId)),
      cidrs: present([
        ...IpRanges.map(({ CidrIp }) => CidrIp),
        ...Ipv6Ranges.map(({ CidrIpv6 }) => CidrIpv6),
      ]),
      prefixLists: present(PrefixListIds.map(({ PrefixListId }) => PrefixListId)),
    },
  ];
}

function present(values: (string | undefined)[]): string[] {
  return unique(values.filter((value) => value !== undefined));
}
