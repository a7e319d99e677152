import * as z from 'zod';
import { findingId, type Finding } from '../finding.ts';
import type { RuleText } from '../rule.ts';
import { NOT_AUDITED } from './cluster-subject.ts';

/** An account or region whose clusters could not be listed. */
export const scopeFailureSchema = z.object({
  account: z.string(),
  /** Absent when the whole account failed. */
  region: z.string().optional(),
  roleArn: z.string().optional(),
  /** The AWS error code. */
  code: z.string(),
  error: z.string(),
});

export type ScopeFailure = z.infer<typeof scopeFailureSchema>;

export const accountUnreachable: RuleText = {
  id: 'account-unreachable',
  title: 'An account could not be audited',
  severity: 'high',
  description: "The auditor's role in the account could not be assumed, so its clusters are unknown.",
};

export const regionUnreachable: RuleText = {
  id: 'region-unreachable',
  title: 'A region could not be audited',
  severity: 'high',
  description: "The role was assumed, but the region's clusters could not be listed.",
};

export function scopeFinding(failure: ScopeFailure): Finding {
  const { account, region, roleArn, code, error } = failure;
  const rule = region === undefined ? accountUnreachable.id : regionUnreachable.id;
  const resource =
    region === undefined
      ? { kind: 'Account', name: account }
      : { kind: 'Region', name: `${account}/${region}` };
  const { cause, advice } = explain(failure);
  return {
    id: findingId(account, rule, resource),
    rule,
    audit: 'reach',
    severity: 'high',
    resource,
    summary: `${region === undefined ? 'Account' : `Region ${region} of account`} ${account} could not be audited.`,
    cause,
    impact: NOT_AUDITED,
    evidence: [
      ...(roleArn === undefined ? [] : [{ field: 'role', value: roleArn }]),
      { field: code, value: error },
    ],
    fix: {
      commands: [],
      advice,
      verify: "The next run lists the account's clusters.",
      lasting: 'Deploy the member role to every account from one place, and list only the regions in use.',
    },
  };
}

function explain({ region, code, error }: ScopeFailure): { cause: string; advice: string } {
  if (/Throttl|TooManyRequests/.test(code)) {
    return {
      cause: 'AWS throttled the auditor beyond its retries.',
      advice: 'If it happens again, run the audit less often.',
    };
  }
  if (/service control policy/i.test(error)) {
    return {
      cause: 'A service control policy denies the auditor.',
      advice: "Exempt the auditor's role from the policy, or take the region out of the configuration.",
    };
  }
  if (code.startsWith('AccessDenied')) {
    return region === undefined
      ? {
          cause: "The auditor's role cannot be assumed.",
          advice:
            "Deploy the member role to the account. If it is there, check that it trusts the auditor's functions and that the ExternalId matches.",
        }
      : {
          cause: "The auditor's role may not list EKS clusters.",
          advice: 'Allow it eks:ListClusters and eks:DescribeCluster.',
        };
  }
  if (region !== undefined && /UnrecognizedClient|InvalidClientTokenId|RegionDisabled/.test(code)) {
    return {
      cause: 'The region is not enabled for the account.',
      advice: 'Enable the region, or take it out of the configuration.',
    };
  }
  if (/Credentials|ExpiredToken|InvalidClientTokenId/.test(code)) {
    return {
      cause: 'The auditor has no valid AWS credentials of its own.',
      advice: 'Sign in again, or set AWS_PROFILE.',
    };
  }
  return {
    cause: 'A call to AWS failed.',
    advice: "Check the auditor's network path to STS and EKS, and the AWS Health Dashboard.",
  };
}
