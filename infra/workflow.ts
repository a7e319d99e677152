import { Duration } from 'aws-cdk-lib';
import type * as lambda from 'aws-cdk-lib/aws-lambda';
import type * as s3 from 'aws-cdk-lib/aws-s3';
import * as scheduler from 'aws-cdk-lib/aws-scheduler';
import { StepFunctionsStartExecution } from 'aws-cdk-lib/aws-scheduler-targets';
import * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import { LambdaInvoke } from 'aws-cdk-lib/aws-stepfunctions-tasks';
import { Construct } from 'constructs';
import type { Config } from '../lambda/config/config.ts';

/** More than any fleet has. The default of none would let one failed batch stop the rest. */
const TOLERATED_FAILED_BATCHES = 100_000;

interface WorkflowProps extends Pick<Config, 'concurrency' | 'scheduleMinutes'> {
  stages: Record<'discover' | 'audit' | 'report', lambda.IFunction>;
  /** Holds the list of batches, which could outgrow a state's 256 KB. */
  workBucket: s3.IBucket;
}

/** The schedule and the state machine: discover, audit each batch, report. */
export class Workflow extends Construct {
  readonly stateMachine: sfn.StateMachine;
  readonly schedule: scheduler.Schedule;

  constructor(
    scope: Construct,
    id: string,
    { stages, workBucket, concurrency, scheduleMinutes }: WorkflowProps,
  ) {
    super(scope, id);
    const discover = this.invoke(
      'Discover',
      stages.discover,
      { input: sfn.JsonPath.entirePayload, startTime: sfn.JsonPath.executionStartTime },
      '$',
    );
    const report = this.invoke('Report', stages.report, { runId: sfn.JsonPath.stringAt('$.runId') }, '$');

    // The report stage finds that a batch left no result, and reports its clusters as not audited.
    const audit = this.invoke(
      'Audit a batch',
      stages.audit,
      { batchKey: sfn.JsonPath.stringAt('$.batchKey') },
      sfn.JsonPath.DISCARD,
    ).addCatch(new sfn.Pass(this, 'Leave it unaudited'), { resultPath: sfn.JsonPath.DISCARD });
    const batches = new sfn.DistributedMap(this, 'Audit', {
      itemReader: new sfn.S3JsonItemReader({
        bucket: workBucket,
        key: sfn.JsonPath.stringAt('$.batchListKey'),
      }),
      maxConcurrency: concurrency,
      toleratedFailureCount: TOLERATED_FAILED_BATCHES,
      resultPath: sfn.JsonPath.DISCARD,
    })
      .itemProcessor(audit)
      .addCatch(report, { resultPath: sfn.JsonPath.DISCARD });

    this.stateMachine = new sfn.StateMachine(this, 'StateMachine', {
      definitionBody: sfn.DefinitionBody.fromChainable(discover.next(batches).next(report)),
      timeout: Duration.hours(2),
    });

    const target = new StepFunctionsStartExecution(this.stateMachine, {
      input: scheduler.ScheduleTargetInput.fromObject({
        scheduledTime: scheduler.ContextAttribute.scheduledTime,
      }),
      // The next run makes up for a missed one, so a late retry has no value.
      retryAttempts: 2,
      maxEventAge: Duration.minutes(5),
    });
    this.schedule = new scheduler.Schedule(this, 'Schedule', {
      schedule: scheduler.ScheduleExpression.rate(Duration.minutes(scheduleMinutes)),
      target: afterItsRole(target),
    });
  }

  /** Every stage can safely be run again, so any error is retried. */
  private invoke(
    name: string,
    lambdaFunction: lambda.IFunction,
    payload: object,
    resultPath: string,
  ): sfn.TaskStateBase {
    return new LambdaInvoke(this, name, {
      lambdaFunction,
      payload: sfn.TaskInput.fromObject(payload),
      payloadResponseOnly: true,
      resultPath,
      retryOnServiceExceptions: false,
    })
      .addRetry({
        errors: ['Lambda.TooManyRequestsException'],
        maxAttempts: 8,
        interval: Duration.seconds(2),
        jitterStrategy: sfn.JitterType.FULL,
      })
      .addRetry({ errors: [sfn.Errors.ALL], maxAttempts: 2, interval: Duration.seconds(2) });
  }
}

/** The CDK makes the target's role, but lets the schedule start before the role has its policy. */
function afterItsRole(target: scheduler.IScheduleTarget): scheduler.IScheduleTarget {
  return {
    bind(schedule) {
      const bound = target.bind(schedule);
      schedule.node.addDependency(bound.role);
      return bound;
    },
  };
}
