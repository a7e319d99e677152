import { Names, RemovalPolicy, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import * as kms from 'aws-cdk-lib/aws-kms';
import * as sns from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Construct } from 'constructs';
import type { Config } from '../lambda/config/config.ts';
import { allow, allowKeysThrough } from './grants.ts';

const USE_KEY = ['kms:Decrypt', 'kms:GenerateDataKey'];

/** The encrypted topics: alerts for people, events for machines, and one for each route that has `emails`. */
export class Topics extends Construct {
  readonly alerts: sns.ITopic;
  readonly events: sns.ITopic | undefined;
  /** With a route's name added, the ARN of its topic. One value serves any number of routes. */
  readonly routeTopicPrefix: string;
  private readonly key: kms.IKey;
  private readonly ownArns: string[] = [];
  private readonly usersArns: string[];

  constructor(scope: Construct, id: string, config: Config) {
    super(scope, id);
    const stack = Stack.of(this);
    // Alarms cannot publish to a topic that uses the AWS managed key.
    this.key = new kms.Key(this, 'Key', {
      description: 'Encrypts eks-webhook-auditor alerts',
      enableKeyRotation: true,
      removalPolicy: RemovalPolicy.DESTROY,
    });

    this.alerts = this.topic('Alerts', config.emails);
    const alarms = new iam.ServicePrincipal('cloudwatch.amazonaws.com');
    const fromThisAccount = { StringEquals: { 'aws:SourceAccount': stack.account } };
    this.key.addToResourcePolicy(
      new iam.PolicyStatement({
        principals: [alarms],
        actions: ['kms:Decrypt', 'kms:GenerateDataKey*'],
        resources: ['*'],
      }),
    );
    this.alerts.addToResourcePolicy(
      new iam.PolicyStatement({
        principals: [alarms],
        actions: ['sns:Publish'],
        resources: [this.alerts.topicArn],
        conditions: fromThisAccount,
      }),
    );

    this.events = config.events && config.eventsTopicArn === undefined ? this.topic('Events', []) : undefined;
    const namePrefix = `${Names.uniqueResourceName(this, { maxLength: 100 })}-`;
    this.routeTopicPrefix = stack.formatArn({ service: 'sns', resource: namePrefix });
    for (const { name, emails } of config.routes) {
      if (emails) this.topic(`Route-${name}`, emails, namePrefix + name);
    }
    this.usersArns = [config.eventsTopicArn, ...config.routes.map(({ topicArn }) => topicArn)].filter(
      (arn) => arn !== undefined,
    );
  }

  grantPublish(grantee: iam.IGrantable): void {
    allow(grantee, ['sns:Publish'], [...this.ownArns, ...this.usersArns]);
    // Alerts are held until a topic has a confirmed subscriber.
    allow(grantee, ['sns:ListSubscriptionsByTopic'], [...this.ownArns, ...this.usersArns]);
    allow(grantee, USE_KEY, [this.key.keyArn]);
    if (this.usersArns.length > 0) allowKeysThrough(grantee, 'sns', USE_KEY);
  }

  private topic(id: string, emails: string[], topicName?: string): sns.ITopic {
    const topic = new sns.Topic(this, id, { topicName, masterKey: this.key, enforceSSL: true });
    for (const address of new Set(emails)) topic.addSubscription(new EmailSubscription(address));
    this.ownArns.push(topic.topicArn);
    return topic;
  }
}
