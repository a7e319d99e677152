import type { Finding } from '../../../model/finding.ts';
import type { Seen } from '../../../model/ledger.ts';
import { EXEMPT_THE_ROLE, policyDenial } from '../../../model/policy-denial.ts';
import {
  ORGANIZATION,
  OUT_OF_TIME,
  OTHER_PARTITION,
  type Scope,
  type ScopeFailure,
} from '../../../model/scope.ts';
import { buildFinding } from '../../analysis/build-finding.ts';
import { NOT_AUDITED } from '../../analysis/cluster-subject.ts';
import type { Problem, RegisteredRule } from '../../analysis/rule.ts';

export const accountUnreachable: RegisteredRule = {
  id: 'account-unreachable',
  audit: 'reach',
  kind: 'not-audited',
  title: 'An account could not be audited',
  severity: 'high',
  description:
    "The auditor's role in the account could not be assumed, or its regions or the Organization's accounts could not be listed, so the clusters there are unknown.",
};

export const regionUnreachable: RegisteredRule = {
  id: 'region-unreachable',
  audit: 'reach',
  kind: 'not-audited',
  title: 'A region could not be audited',
  severity: 'high',
  description: "The role was assumed, but the region's clusters could not be listed.",
};

export function unlistedIn({ failures }: Pick<Scope, 'failures'>): Seen[] {
  return failures.map((failure) => ({
    finding: scopeFinding(failure),
    place: { account: failure.account, region: failure.region },
  }));
}

export function scopeFinding(failure: ScopeFailure): Finding {
  const { account, region, roleArn, code, error } = failure;
  const rule = region === undefined ? accountUnreachable : regionUnreachable;
  const { resource, summary } = subjectOf(failure);
  const { cause, advice } = explain(failure);
  const problem: Problem = {
    severity: 'high',
    summary,
    cause,
    impact: NOT_AUDITED,
    evidence: [
      ...(roleArn === undefined ? [] : [{ field: 'role', value: roleArn }]),
      { field: code, value: error },
    ],
    fix: {
      advice,
      ...(account === ORGANIZATION
        ? {
            verify: "The next run lists the Organization's accounts.",
            lasting:
              'Keep the role that lists accounts, and the ids of the units, in the code that manages the Organization.',
          }
        : {
            verify: "The next run lists the account's clusters.",
            lasting:
              'Deploy the member role to every account from one place, and list only the regions in use.',
          }),
    },
  };
  return buildFinding(account, { rule, resource, problem });
}

function subjectOf({ account, region }: ScopeFailure): Pick<Finding, 'resource' | 'summary'> {
  if (account === ORGANIZATION)
    return {
      resource: { kind: 'Organization', name: 'accounts' },
      summary: "The Organization's accounts could not be listed.",
    };
  if (region === undefined)
    return {
      resource: { kind: 'Account', name: account },
      summary: `Account ${account} could not be audited.`,
    };
  return {
    resource: { kind: 'Region', name: `${account}/${region}` },
    summary: `Region ${region} of account ${account} could not be audited.`,
  };
}

interface Explanation {
  cause: string;
  advice: string;
}

function explainOrganization({ code, error }: ScopeFailure): Explanation | undefined {
  if (code === 'AWSOrganizationsNotInUseException') {
    return {
      cause: 'The account that was asked is not in an Organization.',
      advice: 'Take organization out of the configuration, and list the accounts.',
    };
  }
  if (code === 'ParentNotFoundException') {
    return {
      cause: 'A configured unit is not in the Organization.',
      advice: 'Correct organization.units, or remove the unit that was deleted.',
    };
  }
  if (!code.startsWith('AccessDenied')) return undefined;
  return error.includes('sts:AssumeRole')
    ? {
        cause: 'The role that lists the Organization cannot be assumed.',
        advice:
          "Check that organization.roleArn exists, that it trusts the auditor's discover function, and that the ExternalId matches.",
      }
    : {
        cause: "The auditor may not list the Organization's accounts.",
        advice:
          'Run it in the management account or a delegated administrator, or set organization.roleArn to a role in one. It needs organizations:ListAccounts, ListAccountsForParent and ListOrganizationalUnitsForParent.',
      };
}

function explain(failure: ScopeFailure): Explanation {
  const { account, region, step, code } = failure;
  if (code === OUT_OF_TIME) {
    return {
      cause: 'Discovery ran out of time.',
      advice:
        'Check the AWS Health Dashboard. If it happens again, list only the regions in use, or divide the fleet between deployments.',
    };
  }
  if (code === OTHER_PARTITION) {
    return {
      cause: "The region is in another AWS partition, where the auditor's credentials do not work.",
      advice: 'Take the region out of the configuration, and deploy a second auditor in that partition.',
    };
  }
  if (/Throttl|TooManyRequests/.test(code)) {
    return {
      cause: 'AWS throttled the auditor beyond its retries.',
      advice: 'If it happens again, run the audit less often.',
    };
  }
  const denial = policyDenial(failure.error);
  if (denial !== undefined) {
    return {
      cause: denial,
      advice:
        region === undefined
          ? `${EXEMPT_THE_ROLE}.`
          : `${EXEMPT_THE_ROLE}, or take the region out of the configuration.`,
    };
  }
  const ofOrganization = account === ORGANIZATION ? explainOrganization(failure) : undefined;
  if (ofOrganization) return ofOrganization;
  if (step === 'regions' && code.startsWith('AccessDenied')) {
    return {
      cause: "The auditor's role may not list the account's regions.",
      advice: 'Allow it account:ListRegions, or name the regions in the configuration.',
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
  const service = account === ORGANIZATION ? 'Organizations' : step === 'regions' ? 'the Account API' : 'EKS';
  return {
    cause: 'A call to AWS failed.',
    advice: `Check the auditor's network path to STS and ${service}, and the AWS Health Dashboard.`,
  };
}
