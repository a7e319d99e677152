import { posix } from 'node:path';
import * as iam from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';

export interface MemberRoleProps {
  /** The role's name, with its path if it has one. */
  roleName: string;
  trustedRoleArn: string;
  externalId?: string;
}

/** The role that the auditor assumes in an account. What it may do in a cluster is up to RBAC. */
export class MemberRole extends Construct {
  constructor(scope: Construct, id: string, { roleName, trustedRoleArn, externalId }: MemberRoleProps) {
    super(scope, id);
    const role = new iam.Role(this, 'Role', {
      roleName: posix.basename(roleName),
      path: posix.join('/', posix.dirname(roleName), '/'),
      assumedBy: new iam.ArnPrincipal(trustedRoleArn),
      externalIds: externalId === undefined ? undefined : [externalId],
    });
    role.addToPolicy(
      new iam.PolicyStatement({ actions: ['eks:ListClusters', 'eks:DescribeCluster'], resources: ['*'] }),
    );
  }
}
