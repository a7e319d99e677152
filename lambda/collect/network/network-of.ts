import { isIPv6 } from 'node:net';
import { groupBy, unique } from '../../lists.ts';
import { isInRange } from '../../model/cidr.ts';
import { fullName } from '../../model/snapshot/metadata.ts';
import type { ClusterVpc, Network } from '../../model/snapshot/network.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import type { Vpc, VpcInterface } from './read-vpc.ts';

/** The part of a VPC that one cluster's calls pass through. Nothing else of it is stored. */
export function networkOf(
  { cluster, backends }: Pick<Snapshot, 'cluster' | 'backends'>,
  { id: vpcId, remoteCidrs }: ClusterVpc,
  vpc: Vpc,
): Network {
  const controlPlane = vpc.interfaces
    .filter(({ description }) => description === `Amazon EKS ${cluster.name}`)
    .map(({ id, groups, addresses }) => ({ id, groups, addresses }));
  const held = backends.flatMap((backend) =>
    (ifRead(backend.endpointSlices) ?? [])
      .flatMap(({ endpoints }) => endpoints.flatMap(({ addresses }) => addresses))
      .flatMap((address) => {
        const holder = holderOf(address, vpc);
        return holder ? [{ holder, address, service: fullName(backend) }] : [];
      }),
  );
  const endpoints = groupBy(held, ({ holder }) => holder.id).map((same) => ({
    id: same[0].holder.id,
    groups: same[0].holder.groups,
    addresses: unique(same.map(({ address }) => address)),
    services: unique(same.map(({ service }) => service)),
  }));
  const nodes = unique(
    vpc.interfaces.filter(({ nodeOf }) => nodeOf.includes(cluster.name)),
    ({ groups }) => groups.join(),
  ).map(({ id, groups, addresses }) => ({ id, groups, addresses: unique(addresses, isIPv6) }));

  const used = new Set([...controlPlane, ...endpoints, ...nodes].flatMap(({ groups }) => groups));
  const groups = vpc.groups.filter(({ id }) => used.has(id));
  return { vpcId, cidrs: [...vpc.cidrs, ...remoteCidrs], controlPlane, endpoints, nodes, groups };
}

function holderOf(address: string, { interfaces }: Vpc): VpcInterface | undefined {
  return (
    interfaces.find(({ addresses }) => addresses.includes(address)) ??
    interfaces.find(({ prefixes }) => prefixes.some((prefix) => isInRange(address, prefix)))
  );
}
