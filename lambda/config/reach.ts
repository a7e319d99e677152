import * as z from 'zod';
import { strictObject } from '../input/validate.ts';
import * as values from './values.ts';

export const organizationSchema = z.preprocess(
  (value) => (value === true ? {} : value),
  strictObject({
    units: z.array(values.unitId).min(1).optional(),
    excludeAccounts: z.array(values.accountId).default([]),
    roleArn: values.roleArn.optional(),
  }),
);

const regionList = z.array(values.region).min(1);
/** Not a union, whose error could not say which region is wrong. */
export const regionsSchema = z.unknown().transform((value, context): 'all' | string[] => {
  if (value === 'all') return value;
  const parsed = regionList.safeParse(value, { reportInput: true });
  if (parsed.success) return parsed.data;
  const { path = [], message, input } = parsed.error.issues[0] ?? {};
  context.issues.push({
    code: 'invalid_format',
    format: 'regions',
    path,
    input: typeof input === 'string' ? input : JSON.stringify(input),
    message: path.length > 0 ? message : 'expected a list of regions, or all',
  });
  return z.NEVER;
});

const clusterMatchSchema = strictObject({
  names: z.array(z.string().min(1)).min(1).optional(),
  tags: values.tags.optional(),
});

export const clusterFilterSchema = strictObject({
  include: clusterMatchSchema.optional(),
  exclude: clusterMatchSchema.optional(),
});

export const networkSchema = strictObject({
  vpcId: values.vpcId,
  subnetIds: z.array(values.subnetId).min(1),
  securityGroupIds: z.array(values.securityGroupId).min(1).optional(),
});

export const collectorSchema = strictObject({
  name: values.shortName,
  account: values.accountId,
  region: values.region,
  vpc: networkSchema.optional(),
  serves: strictObject({
    accounts: z.array(values.accountId).min(1).optional(),
    regions: regionList.optional(),
    tags: values.tags.optional(),
  }).optional(),
});

export type OrganizationConfig = z.infer<typeof organizationSchema>;
export type ClusterMatch = z.infer<typeof clusterMatchSchema>;
export type ClusterFilter = z.infer<typeof clusterFilterSchema>;
export type Network = z.infer<typeof networkSchema>;
export type CollectorConfig = z.infer<typeof collectorSchema>;
