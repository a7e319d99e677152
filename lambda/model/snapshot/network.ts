import * as z from 'zod';

const names = z.array(z.string());

/** One rule of a security group that covers TCP. Its peers are sources or destinations, by its direction. */
const permissionSchema = z.object({
  fromPort: z.number(),
  toPort: z.number(),
  groups: names,
  cidrs: names,
  prefixLists: names,
});

const securityGroupSchema = z.object({
  id: z.string(),
  ingress: z.array(permissionSchema),
  egress: z.array(permissionSchema),
});

const interfaceSchema = z.object({ id: z.string(), groups: names, addresses: names });

/** What EC2 says of the way from one cluster's control plane to the pods that it calls. */
export const networkSchema = z.object({
  vpcId: z.string(),
  /** The VPC's ranges, and those of hybrid nodes and their pods. */
  cidrs: names,
  controlPlane: z.array(interfaceSchema),
  /** Those that hold an endpoint, each with only the addresses and the Services of such endpoints. */
  endpoints: z.array(interfaceSchema.extend({ services: names })),
  /** One for each set of groups on the cluster's nodes, where a pod that is still to come may land. */
  nodes: z.array(interfaceSchema),
  groups: z.array(securityGroupSchema),
});

/** What EKS says of a cluster's network. */
export const clusterVpcSchema = z.object({ id: z.string(), remoteCidrs: names });

export type Permission = z.infer<typeof permissionSchema>;
export type SecurityGroup = z.infer<typeof securityGroupSchema>;
export type NetworkInterface = z.infer<typeof interfaceSchema>;
export type Network = z.infer<typeof networkSchema>;
export type ClusterVpc = z.infer<typeof clusterVpcSchema>;
