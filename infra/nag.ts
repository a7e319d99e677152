import { AspectPriority, Aspects, Stack, Validations } from 'aws-cdk-lib';
import { CfnManagedPolicy, CfnPolicy } from 'aws-cdk-lib/aws-iam';
import { CfnFunction } from 'aws-cdk-lib/aws-lambda';
import { CfnBucket } from 'aws-cdk-lib/aws-s3';
import { CfnStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { IConstruct } from 'constructs';
import { wildcardGrants, type Grant } from './wildcard-grants.ts';

// Every exception to cdk-nag's AwsSolutions pack. They are the CDK's own acknowledgements, so cdk-nag need not be installed.

const BY_TYPE = [
  {
    type: CfnBucket,
    rule: 'S1',
    reason:
      'Access logs would need a third bucket. Both are versioned and the evidence is signed; CloudTrail data events can record reads.',
  },
  {
    type: CfnFunction,
    rule: 'L1',
    reason: 'The bundles are built and tested for Node.js 24, so the runtime moves only with a release.',
  },
  {
    type: CfnStateMachine,
    rule: 'SF1',
    reason: 'Step Functions keeps a Standard execution for 90 days, and each function logs under the run id.',
  },
  {
    type: CfnStateMachine,
    rule: 'SF2',
    reason: "The execution's history times each stage, and the functions send no traces to join.",
  },
];

/** IAM5: the actions that may have a wildcard in their resource, and where in it. */
const WILDCARDS = [
  {
    action: /^s3:(Get|Put)Object$/,
    resource: /\/(runs\/\*(\/snapshots\/\*)?|work\/\*|state\/\*)$/,
    reason: 'Keys are made at run time. Each role has only the prefixes that its stage uses.',
  },
  {
    action: /^s3:GetObject$/,
    resource: /StorageState\w+>\/\*$/,
    reason: "The key of a run's list of batches is made at run time, so the CDK grants the state bucket.",
  },
  {
    action: /^s3:GetObject$/,
    resource: /\/runs\/\*\.(json|html)$/,
    reason: 'Runs are named at run time. People on call read reports and manifests, and no snapshot.',
  },
  {
    action: /^sts:AssumeRole$/,
    resource: /:iam::\*:role\/[^*]+$/,
    reason: "An Organization's accounts change, and a long list outgrows a policy. The role's name is fixed.",
  },
  {
    action:
      /^(eks:ListClusters|account:ListRegions|organizations:List(Accounts|AccountsForParent|OrganizationalUnitsForParent))$/,
    resource: /^\*$/,
    reason: 'These calls list what the auditor cannot know in advance.',
  },
  {
    action: /^ec2:Describe(NetworkInterfaces|SecurityGroups|Vpcs)$/,
    resource: /^\*$/,
    reason: 'These read-only calls cannot be limited to a resource.',
  },
  {
    action: /^logs:(DescribeLogStreams|FilterLogEvents)$/,
    resource: /:log-group:\/aws\/eks\/\*\/cluster:\*$/,
    reason:
      "Clusters are found at run time. Only their control planes' groups are covered, and only on request.",
  },
  {
    action: /^eks:DescribeCluster$/,
    resource: /:cluster\/\*$/,
    reason: "Clusters are found at run time. Only the role's own account is covered.",
  },
  {
    action: /^lambda:InvokeFunction$/,
    resource: /:function:eks-webhook-auditor-collect-\*$/,
    reason: 'A collector can be added to an account without a change to its member role.',
  },
  {
    action: /^lambda:InvokeFunction$/,
    resource: /Stages\w+\.Arn>:\*$/,
    reason: "The CDK's task grants the versions of the one function that it invokes.",
  },
  {
    action: /^states:(Describe|Stop|Redrive)Execution$/,
    resource: /:execution:.*WorkflowStateMachine.*\*$/,
    reason: 'A Distributed Map names its child executions at run time. Only this state machine is covered.',
  },
  {
    action:
      /^ec2:((Create|Delete)NetworkInterface|Describe(NetworkInterfaces|Subnets)|(Assign|Unassign)PrivateIpAddresses)$/,
    resource: /^\*$/,
    reason: "Lambda needs these on every resource to join a VPC. The function's own code is denied them.",
  },
  {
    action: /^kms:(Decrypt|GenerateDataKey)$/,
    resource: /^\*$/,
    condition: 'kms:ViaService',
    reason:
      'The key of a topic or secret that you bring is not known. It can be used only through that service.',
  },
];

/** Acknowledges the findings above on the resources under `scope`, and no others. */
export function acknowledgeNagFindings(scope: IConstruct): void {
  // At synthesis, since a finding's id holds logical ids and the policies are not whole before then.
  Aspects.of(scope).add({ visit }, { priority: AspectPriority.READONLY });
}

function visit(node: IConstruct): void {
  const acknowledge = (rule: string, reason: string): void => {
    Validations.of(node).acknowledge({ id: `AwsSolutions-${rule}`, reason });
  };
  for (const { type, rule, reason } of BY_TYPE) if (node instanceof type) acknowledge(rule, reason);
  if (!(node instanceof CfnPolicy || node instanceof CfnManagedPolicy)) return;

  const grants = wildcardGrants(Stack.of(node).resolve(node.policyDocument));
  for (const resource of new Set(grants.map((grant) => grant.resource))) {
    const reasons = grants.filter((grant) => grant.resource === resource).map(reasonFor);
    // One finding covers every action on a resource, so an action that an app has added must keep it open.
    if (!reasons.includes(undefined))
      acknowledge(`IAM5[Resource::${resource}]`, [...new Set(reasons)].join(' '));
  }
}

function reasonFor(grant: Grant): string | undefined {
  return WILDCARDS.find(
    ({ action, resource, condition = '' }) =>
      action.test(grant.action) && resource.test(grant.resource) && grant.condition.includes(condition),
  )?.reason;
}
