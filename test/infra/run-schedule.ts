import { randomUUID } from 'node:crypto';
import {
  CreateStateMachineCommand,
  DeleteStateMachineCommand,
  DescribeExecutionCommand,
  GetExecutionHistoryCommand,
  SFNClient,
  StartExecutionCommand,
} from '@aws-sdk/client-sfn';
import { send } from '../lab/host/http.ts';
import { eventually, type Aws } from '../lab/index.ts';
import type { Deployment } from './deploy-in-lab.ts';

export type ScheduledRun = Awaited<ReturnType<Awaited<ReturnType<typeof createSchedule>>>>;

export const minutesAgo = (minutes: number) => new Date(Date.now() - minutes * 60_000);

/** moto fails to start a state machine that has run before, so each run gets it afresh. */
export async function renewStateMachine(hub: Deployment) {
  const sfn = new SFNClient(hub.client);
  const [{ arn, DefinitionString, RoleArn }] = hub.resources('AWS::StepFunctions::StateMachine');
  await sfn.send(new DeleteStateMachineCommand({ stateMachineArn: arn }));
  await sfn.send(
    new CreateStateMachineCommand({
      name: arn.split(':').at(-1),
      definition: DefinitionString,
      roleArn: RoleArn,
    }),
  );
}

/** Hands moto the hub's state machine, unchanged. Returns a function that does what the schedule does. */
export async function createSchedule(aws: Aws, hub: Deployment) {
  await send(
    `${aws.motoUrl}/moto-api/config`,
    { method: 'POST', headers: { 'content-type': 'application/json' } },
    JSON.stringify({ stepfunctions: { execute_state_machine: true } }),
  );
  const sfn = new SFNClient(hub.client);
  const [{ Target }] = hub.resources('AWS::Scheduler::Schedule');

  async function execute(scheduledTime: Date) {
    await renewStateMachine(hub);
    const time = scheduledTime.toISOString().replace(/\.\d+/, '');
    const input = Target.Input.replace('<aws.scheduler.scheduled-time>', time);
    const { executionArn } = await sfn.send(
      new StartExecutionCommand({ stateMachineArn: Target.Arn, name: randomUUID(), input }),
    );
    const { status } = await eventually(
      async () => {
        const execution = await sfn.send(new DescribeExecutionCommand({ executionArn }));
        if (execution.status === 'RUNNING') throw new Error('the execution is still running');
        return execution;
      },
      { timeoutMs: 60_000, intervalMs: 250 },
    );
    if (status === 'SUCCEEDED') return;
    const { events } = await sfn.send(new GetExecutionHistoryCommand({ executionArn }));
    throw new Error(`the execution ended as ${status}: ${JSON.stringify(events!.slice(-3))}`);
  }

  return async (scheduledTime: Date) => {
    const { audit, report } = hub.functions;
    const auditsBefore = audit.invocations.length;
    await execute(scheduledTime);
    const { event, result, stdout } = report.invocations.at(-1)!;
    const stored = await hub.buckets[hub.outputs.AuditorStore].read(Object(result).reportKey);
    const { clusters, scopeFindings } = JSON.parse(stored.toString());
    return {
      runId: String(Object(event).runId),
      /** Of the report function. */
      stdout,
      audits: audit.invocations.slice(auditsBefore),
      alerts: await hub.topics[hub.outputs.AuditorTopicArn].takeMessages(),
      clusters: Object.fromEntries(clusters.map((cluster) => [cluster.name, cluster])),
      scopeFindings,
    };
  };
}
