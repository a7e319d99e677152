import { posix } from 'node:path';
import { Aws } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { strictObject, validate } from '../lambda/input/validate.ts';
import { COLLECTOR_FUNCTION_PREFIX } from '../lambda/model/collector-protocol.ts';
import { allow } from './grants.ts';
import { hubRoleNames, memberRoleShape } from './identity.ts';
import { acknowledgeNagFindings } from './nag.ts';
import type { MemberRoleProps } from './props.ts';

/**
 * The role that the auditor assumes in an account. What it may do in a cluster is up to RBAC.
 * Access entries are bound to this very role, so replacing it breaks every one of them.
 */
export class MemberRole extends Construct {
  readonly role: iam.IRole;

  constructor(scope: Construct, id: string, props: MemberRoleProps) {
    super(scope, id);
    const checked = validate(strictObject(memberRoleShape), props, this.node.path);
    const hubRoles = Object.values(hubRoleNames(checked.name)).map(
      (role) => `arn:${Aws.PARTITION}:iam::${checked.hubAccount}:role/${role}`,
    );
    this.role = new iam.Role(this, 'Role', {
      roleName: posix.basename(checked.roleName),
      path: posix.join('/', posix.dirname(checked.roleName), '/'),
      description: 'Lets eks-webhook-auditor find EKS clusters and sign in to them',
      // Named in a condition and not as principals, so that the trust survives a hub that is deployed again.
      assumedBy: new iam.AccountPrincipal(checked.hubAccount).withConditions({
        ArnEquals: { 'aws:PrincipalArn': hubRoles },
        ...(checked.externalId !== undefined && { StringEquals: { 'sts:ExternalId': checked.externalId } }),
      }),
    });
    const own = (service: string, resource: string): string =>
      `arn:${Aws.PARTITION}:${service}:*:${Aws.ACCOUNT_ID}:${resource}`;
    allow(this.role, ['eks:ListClusters', 'account:ListRegions'], ['*']);
    allow(this.role, ['eks:DescribeCluster'], [own('eks', 'cluster/*')]);
    // Optional: without them, closed ports are not found.
    allow(
      this.role,
      ['ec2:DescribeNetworkInterfaces', 'ec2:DescribeSecurityGroups', 'ec2:DescribeVpcs'],
      ['*'],
    );
    allow(this.role, ['lambda:InvokeFunction'], [own('lambda', `function:${COLLECTOR_FUNCTION_PREFIX}*`)]);
    // Opt-in, since IAM cannot keep it from the audit streams of the same group.
    if (checked.controlPlaneLogs)
      allow(
        this.role,
        ['logs:DescribeLogStreams', 'logs:FilterLogEvents'],
        [own('logs', 'log-group:/aws/eks/*/cluster:*')],
      );
    acknowledgeNagFindings(this);
  }
}
