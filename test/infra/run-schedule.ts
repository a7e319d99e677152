import {
  CreateStateMachineCommand,
  DescribeExecutionCommand,
  GetExecutionHistoryCommand,
  SFNClient,
  StartExecutionCommand,
} from '@aws-sdk/client-sfn';
import { send } from '../lab/host/http.ts';
import { eventually, type Aws } from '../lab/index.ts';
import type { Deployment } from './deploy-in-lab.ts';

/** Hands moto the hub's state machine, unchanged. Returns a function that does what the schedule does. */
export async function createSchedule(aws: Aws, hub: Deployment) {
  await send(
    `${aws.motoUrl}/moto-api/config`,
    { method: 'POST', headers: { 'content-type': 'application/json' } },
    JSON.stringify({ stepfunctions: { execute_state_machine: true } }),
  );
  const sfn = new SFNClient(hub.client);
  const [{ arn, DefinitionString, RoleArn }] = hub.resources('AWS::StepFunctions::StateMachine');
  const [{ Target }] = hub.resources('AWS::Scheduler::Schedule');
  await sfn.send(
    new CreateStateMachineCommand({
      name: arn.split(':').at(-1),
      definition: DefinitionString,
      roleArn: RoleArn,
    }),
  );

  return async (scheduledTime: Date) => {
    const time = scheduledTime.toISOString().replace(/\.\d+/, '');
    const input = Target.Input.replace('<aws.scheduler.scheduled-time>', time);
    const { executionArn } = await sfn.send(
      new StartExecutionCommand({ stateMachineArn: Target.Arn, input }),
    );
    const { status } = await eventually(
      async () => {
        const execution = await sfn.send(new DescribeExecutionCommand({ executionArn }));
        if (execution.status === 'RUNNING') throw new Error('the execution is still running');
        return execution;
      },
      { timeoutMs: 60_000 },
    );
    if (status === 'SUCCEEDED') return;
    const { events } = await sfn.send(new GetExecutionHistoryCommand({ executionArn }));
    throw new Error(`the execution ended as ${status}: ${JSON.stringify(events!.slice(-3))}`);
  };
}
