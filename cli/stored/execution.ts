import { setTimeout as sleep } from 'node:timers/promises';
import { DescribeExecutionCommand, SFNClient, StartExecutionCommand } from '@aws-sdk/client-sfn';
import type * as z from 'zod';
import { AWS_CLIENT_OPTIONS } from '../../lambda/aws.ts';
import { parseStored } from '../../lambda/store/store.ts';
import { oneLine, truncate } from '../../lambda/text.ts';

const POLL_MS = 1000;

/** Runs the hub's state machine to its end, which the machine's own timeout bounds. */
export async function execute<Output>(
  stateMachineArn: string,
  name: string,
  input: object,
  outputSchema: z.ZodType<Output>,
): Promise<Output> {
  const client = new SFNClient(AWS_CLIENT_OPTIONS);
  const { executionArn = '' } = await client.send(
    new StartExecutionCommand({ stateMachineArn, name, input: JSON.stringify(input) }),
  );
  for (;;) {
    const {
      status,
      output = '',
      cause,
      error,
    } = await client.send(new DescribeExecutionCommand({ executionArn }));
    if (status === 'SUCCEEDED')
      return parseStored(Buffer.from(output), outputSchema, `the output of ${executionArn}`);
    if (status !== 'RUNNING')
      throw new Error(
        `${executionArn} ended as ${String(status)}: ${truncate(oneLine(cause ?? error ?? 'no cause given'), 500)}`,
      );
    await sleep(POLL_MS);
  }
}
