import * as z from 'zod';

/** Stands in for the account when the Organization's accounts could not be listed. */
export const ORGANIZATION = 'organization';
/** Codes of the auditor's own, beside those of AWS. */
export const OUT_OF_TIME = 'OutOfTime';
export const OTHER_PARTITION = 'OtherPartition';

/** An Organization, account or region whose clusters could not be listed. */
export const scopeFailureSchema = z.object({
  account: z.string(),
  /** Absent when the whole account failed. */
  region: z.string().optional(),
  roleArn: z.string().optional(),
  /** Set when the role was assumed, but the account's regions could not be listed. */
  step: z.literal('regions').optional(),
  /** The AWS error code. */
  code: z.string(),
  error: z.string(),
});

export type ScopeFailure = z.infer<typeof scopeFailureSchema>;

/** What a run covered, apart from the clusters that it audited. */
export const scopeSchema = z.object({
  /** The places whose list of clusters is complete. */
  listed: z.array(z.object({ account: z.string(), region: z.string() })),
  failures: z.array(scopeFailureSchema),
  excluded: z.array(z.object({ id: z.string(), reason: z.string() })),
  /** Regions excluded because a policy denies them. Clusters known there may still exist. */
  denied: z.array(z.object({ account: z.string(), region: z.string() })).optional(),
  /** Whether the Organization's list of accounts is complete. Absent when none is configured. */
  organizationListed: z.boolean().optional(),
});
export type Scope = z.infer<typeof scopeSchema>;
