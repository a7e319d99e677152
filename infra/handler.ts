import { fileURLToPath } from 'node:url';
import { RemovalPolicy, type Duration } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as logs from 'aws-cdk-lib/aws-logs';
import { Construct } from 'constructs';
import * as z from 'zod';
import { allow } from './grants.ts';

interface HandlerProps {
  /** The name of a file in lambda/handlers. */
  bundle: string;
  description: string;
  memorySize: number;
  timeout: Duration;
  logRetentionDays: number;
  /** Only where another account must know the name in advance. */
  roleName?: string;
  functionName?: string;
}

/** One of the prebuilt bundles as a function, with a role and a log group of its own. */
export class Handler extends Construct {
  readonly role: iam.Role;
  readonly function: lambda.Function;

  constructor(scope: Construct, id: string, { bundle, roleName, logRetentionDays, ...props }: HandlerProps) {
    super(scope, id);
    this.role = new iam.Role(this, 'Role', {
      roleName,
      assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com'),
    });
    const logGroup = new logs.LogGroup(this, 'Logs', {
      retention: z.enum(logs.RetentionDays).parse(logRetentionDays),
      removalPolicy: RemovalPolicy.DESTROY,
    });
    allow(this.role, ['logs:CreateLogStream', 'logs:PutLogEvents'], [logGroup.logGroupArn]);
    this.function = new lambda.Function(this, 'Function', {
      ...props,
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: lambda.Architecture.ARM_64,
      // This file runs from dist/infra, beside dist/lambda.
      code: lambda.Code.fromAsset(fileURLToPath(new URL(`../lambda/${bundle}`, import.meta.url))),
      handler: 'index.handler',
      role: this.role,
      logGroup,
    });
  }
}
