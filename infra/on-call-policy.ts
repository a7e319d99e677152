import { ArnFormat, Stack } from 'aws-cdk-lib';
import * as iam from 'aws-cdk-lib/aws-iam';
import type * as sfn from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { RUNS_FOLDER, SILENCES_KEY, STATE_KEY } from '../lambda/evidence/layout.ts';
import { allow } from './grants.ts';
import type { Storage } from './storage.ts';

/** For the people who run `status`, `silence`, `unsilence` and `recheck`. It is attached to nobody. */
export function onCallPolicy(
  scope: Construct,
  storage: Storage,
  stateMachine: sfn.StateMachine,
): iam.ManagedPolicy {
  const policy = new iam.ManagedPolicy(scope, 'OnCallPolicy', {
    description: 'Lets a person see, silence and recheck the findings of eks-webhook-auditor',
  });
  allow(policy, ['cloudformation:DescribeStacks'], [Stack.of(scope).stackId]);
  // Snapshots end in .gz and cannot be read, and the silences are all that can be written.
  storage.grant(policy, {
    evidence: {
      [`${RUNS_FOLDER}*.json`]: ['GetObject'],
      [`${RUNS_FOLDER}*.html`]: ['GetObject'],
      [SILENCES_KEY]: ['GetObject', 'PutObject'],
      // With --store, the state is looked for here first.
      [STATE_KEY]: ['GetObject'],
    },
    state: { [STATE_KEY]: ['GetObject'] },
  });
  allow(policy, ['states:StartExecution'], [stateMachine.stateMachineArn]);
  const executions = Stack.of(scope).formatArn({
    service: 'states',
    resource: 'execution',
    resourceName: `${stateMachine.stateMachineName}:recheck-*`,
    arnFormat: ArnFormat.COLON_RESOURCE_NAME,
  });
  allow(policy, ['states:DescribeExecution'], [executions]);
  return policy;
}
