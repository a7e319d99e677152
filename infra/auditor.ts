import { Duration, Stack } from 'aws-cdk-lib';
import * as scheduler from 'aws-cdk-lib/aws-scheduler';
import { LambdaInvoke } from 'aws-cdk-lib/aws-scheduler-targets';
import { Construct } from 'constructs';
import type { Config } from '../lambda/config/config.ts';
import { unique } from '../lambda/lists.ts';
import { configure } from './configure.ts';
import { allow } from './grants.ts';
import { Handler } from './handler.ts';
import { MemberRole } from './member-role.ts';
import { SlackForwarder } from './slack-forwarder.ts';
import { Storage } from './storage.ts';
import { Topics } from './topics.ts';

/** The hub: a scheduled function that audits the fleet, its storage and its topics. */
export class Auditor extends Construct {
  readonly storage: Storage;
  readonly topics: Topics;

  constructor(scope: Construct, id: string, config: Config) {
    super(scope, id);
    const stack = Stack.of(this);
    const storage = (this.storage = new Storage(this, 'Storage', config));
    const topics = (this.topics = new Topics(this, 'Topics', config));
    const secrets = unique([config, ...config.routes].flatMap(({ slackSecret }) => slackSecret ?? []));
    const slack =
      secrets.length > 0
        ? new SlackForwarder(this, 'Slack', { secrets, alarmTopic: topics.alerts })
        : undefined;

    const timeout = Duration.minutes(Math.min(config.scheduleMinutes, 15));
    const { role, function: run } = new Handler(this, 'Run', {
      bundle: 'run',
      description: 'Audits the fleet',
      memorySize: 1024,
      timeout,
    });
    const filledIn = {
      store: storage.evidence.s3UrlForObject(),
      stateStore: storage.state.s3UrlForObject(),
      signingKeyArn: storage.signingKey.keyArn,
      topicArn: topics.alerts.topicArn,
      eventsTopicArn: topics.events?.topicArn ?? config.eventsTopicArn,
      slackQueueUrl: slack?.queue.queueUrl,
    };
    configure(this, [run], { config, filledIn, routeTopicPrefix: topics.routeTopicPrefix });

    const accounts = config.accounts ?? [stack.account];
    topics.grantPublish(role);
    storage.grant(role, {
      evidence: { '*': ['GetObject', 'PutObject'] },
      state: { '*': ['GetObject', 'PutObject'] },
    });
    allow(role, ['kms:Sign'], [storage.signingKey.keyArn]);
    allow(role, ['sqs:SendMessage'], slack ? [slack.queue.queueArn] : []);
    allow(
      role,
      ['sts:AssumeRole'],
      accounts.map((account) => `arn:${stack.partition}:iam::${account}:role/${config.roleName}`),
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
