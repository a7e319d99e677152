import { Duration } from 'aws-cdk-lib';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import { Construct } from 'constructs';
import { configSchema } from '../lambda/config/config.ts';
import { networkSchema } from '../lambda/config/reach.ts';
import * as values from '../lambda/config/values.ts';
import { strictObject, validate } from '../lambda/input/validate.ts';
import { COLLECTOR_FUNCTION_PREFIX, vpcCollectorName } from '../lambda/model/collector-protocol.ts';
import { Handler } from './handler.ts';
import { acknowledgeNagFindings } from './nag.ts';
import { placeInSubnets } from './network.ts';
import type { CollectorProps } from './props.ts';

const propsSchema = strictObject({
  name: values.shortName.optional(),
  vpc: networkSchema,
  logRetentionDays: configSchema.shape.logRetentionDays,
});

/** A function in a VPC that the hub cannot reach. The hub invokes it, and it answers with a cluster's snapshot. */
export class Collector extends Construct {
  readonly function: lambda.IFunction;
  /** Allow port 443 from these in each cluster's security group. */
  readonly securityGroupIds: string[];

  constructor(scope: Construct, id: string, props: CollectorProps) {
    super(scope, id);
    const { name, vpc, logRetentionDays } = validate(propsSchema, props, this.node.path);
    const handler = new Handler(this, 'Collect', {
      bundle: 'collect',
      functionName: COLLECTOR_FUNCTION_PREFIX + (name ?? vpcCollectorName(vpc.vpcId)),
      description: 'Reads private EKS clusters for eks-webhook-auditor',
      memorySize: 1024,
      timeout: Duration.minutes(2),
      logRetentionDays,
    });
    this.function = handler.function;
    this.securityGroupIds = placeInSubnets(handler, vpc);
    acknowledgeNagFindings(this);
  }
}
