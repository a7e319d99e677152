import { fileURLToPath } from 'node:url';
import { Duration, RemovalPolicy, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as lambda from 'aws-cdk-lib/aws-lambda';
import * as logs from 'aws-cdk-lib/aws-logs';
import * as s3 from 'aws-cdk-lib/aws-s3';
import * as scheduler from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import * as sns from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct } from 'constructs';
import type { Config } from '../lambda/config/config.ts';
import { MemberRole } from './member-role.ts';

/** The hub: a scheduled function that audits the fleet, a bucket for its runs and a topic for its alerts. */
export class Auditor extends Construct {
  readonly bucket: s3.IBucket;
  readonly topic: sns.ITopic;

  constructor(scope: Construct, id: string, config: Config) {
    super(scope, id);
    const stack = Stack.of(this);

    this.bucket = new s3.Bucket(this, 'Evidence', {
      blockPublicAccess: s3.BlockPublicAccess.BLOCK_ALL,
      encryption: s3.BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      versioned: true,
      removalPolicy: RemovalPolicy.RETAIN,
    });
    this.topic = new sns.Topic(this, 'Alerts', { enforceSSL: true });
    for (const address of config.emails) this.topic.addSubscription(new EmailSubscription(address));

    const role = new iam.Role(this, 'Role', { assumedBy: new iam.ServicePrincipal('lambda.amazonaws.com') });
    const logGroup = new logs.LogGroup(this, 'Logs', { retention: logs.RetentionDays.ONE_MONTH });
    const run = new lambda.Function(this, 'Run', {
      runtime: lambda.Runtime.NODEJS_24_X,
      architecture: lambda.Architecture.ARM_64,
      code: lambda.Code.fromAsset(fileURLToPath(new URL('../lambda/run', import.meta.url))),
      handler: 'index.handler',
      memorySize: 1024,
      timeout: Duration.minutes(Math.min(config.scheduleMinutes, 15)),
      role,
      logGroup,
      environment: {
        AUDITOR_CONFIG: stack.toJsonString({
          ...config,
          store: this.bucket.s3UrlForObject(),
          topicArn: this.topic.topicArn,
        }),
      },
    });

    const accounts = config.accounts ?? [stack.account];
    logGroup.grantWrite(role);
    this.topic.grantPublish(role);
    this.bucket.grantRead(role);
    this.bucket.grantPut(role);
    role.addToPolicy(
      new iam.PolicyStatement({
        actions: ['sts:AssumeRole'],
        resources: accounts.map(
          (account) => `arn:${stack.partition}:iam::${account}:role/${config.roleName}`,
        ),
      }),
    );
    if (accounts.includes(stack.account))
      new MemberRole(this, 'MemberRole', { ...config, trustedRoleArn: role.roleArn });

    new scheduler.Schedule(this, 'Schedule', {
      schedule: scheduler.ScheduleExpression.rate(Duration.minutes(config.scheduleMinutes)),
      // The next run makes up for a missed one, so a late retry has no value.
      target: new LambdaInvoke(run, { retryAttempts: 2, maxEventAge: Duration.minutes(5) }),
    });
  }
}
