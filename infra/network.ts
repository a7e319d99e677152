import * as ec2 from 'aws-cdk-lib/aws-ec2';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import type { Network } from '../lambda/config/reach.ts';
import { allow } from './grants.ts';
import type { Handler } from './handler.ts';

const MANAGE_NETWORK_INTERFACES = [
  'ec2:AssignPrivateIpAddresses',
  'ec2:CreateNetworkInterface',
  'ec2:DeleteNetworkInterface',
  'ec2:DescribeNetworkInterfaces',
  'ec2:DescribeSubnets',
  'ec2:UnassignPrivateIpAddresses',
];

/** Works from ids alone, so that synthesis needs no lookup and no credentials. Returns the function's security groups. */
export function placeInSubnets(handler: Handler, { vpcId, subnetIds, securityGroupIds }: Network): string[] {
  const groups = securityGroupIds ?? [
    new ec2.CfnSecurityGroup(handler, 'SecurityGroup', {
      vpcId,
      groupDescription: 'eks-webhook-auditor: outbound HTTPS only',
      securityGroupEgress: [{ ipProtocol: 'tcp', fromPort: 443, toPort: 443, cidrIp: '0.0.0.0/0' }],
    }).attrGroupId,
  ];
  const resource = handler.function.node.defaultChild;
  if (!(resource instanceof lambda.CfnFunction))
    throw new Error(`${handler.node.path} has no function to place`);
  resource.vpcConfig = { subnetIds, securityGroupIds: groups };

  allow(handler.role, MANAGE_NETWORK_INTERFACES, ['*']);
  // The Lambda service needs these. The function's own code does not.
  const fromTheCode = { Null: { 'lambda:SourceFunctionArn': 'false' } };
  handler.role.addToPolicy(
    new iam.PolicyStatement({
      effect: iam.Effect.DENY,
      actions: MANAGE_NETWORK_INTERFACES,
      resources: ['*'],
      conditions: fromTheCode,
    }),
  );
  return groups;
}
