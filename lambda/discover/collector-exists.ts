import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { AwsCredentialIdentity } from '@smithy/types';
import { AWS_CLIENT_OPTIONS } from '../aws.ts';
import { nameOf } from '../errors.ts';
import { COLLECTOR_FUNCTION_PREFIX } from '../model/collector-protocol.ts';

/** A function that is being created, or has been idle for weeks. Only a real invocation wakes the latter. */
const NOT_READY = ['ResourceConflictException', 'ResourceNotReadyException'];

/**
 * A dry run runs no code, and needs only the grant to invoke collectors, which every member role has. A bare name
 * means the account of the credentials. Throws if Lambda does not say.
 */
export async function collectorExists(
  name: string,
  region: string,
  credentials: AwsCredentialIdentity,
  abortSignal: AbortSignal,
): Promise<boolean> {
  const lambda = new LambdaClient({ ...AWS_CLIENT_OPTIONS, region, credentials });
  const FunctionName = COLLECTOR_FUNCTION_PREFIX + name;
  try {
    await lambda.send(new InvokeCommand({ FunctionName, InvocationType: 'DryRun' }), { abortSignal });
    return true;
  } catch (error) {
    if (nameOf(error) === 'ResourceNotFoundException') return false;
    if (NOT_READY.includes(nameOf(error) ?? '')) return true;
    throw error;
  }
}
