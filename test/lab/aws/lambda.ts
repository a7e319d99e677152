import { jsonReply } from '../host/http.ts';
import { partitionOf } from '../kubernetes/eks-token.ts';
import { errorReply, type AwsCall } from './calls.ts';

const MAX_PAYLOAD_BYTES = 6 * 1024 * 1024;

type FunctionCode = (event: unknown) => Promise<unknown>;

/** The function that an Invoke is for. A bare name means the caller's own account. */
export function invokedArn({ path, region, account }: AwsCall) {
  const name = decodeURIComponent(path.split('/')[3]);
  return name.startsWith('arn:')
    ? name
    : `arn:${partitionOf(region)}:lambda:${region}:${account}:function:${name}`;
}

/** moto needs Docker to run a function, so the front answers Invoke itself. */
export function createLambda() {
  const functions = new Map<string, FunctionCode>();

  async function answer(call: AwsCall) {
    const arn = invokedArn(call);
    const code = functions.get(arn);
    if (!code) return errorReply(call, 404, 'ResourceNotFoundException', `Function not found: ${arn}`);
    if (call.action === 'InvokeDryRun') return { status: 204, headers: {}, body: '' };
    if (call.body.length > MAX_PAYLOAD_BYTES) return errorReply(call, 413, 'RequestTooLargeException');
    try {
      const reply = jsonReply((await code(JSON.parse(call.body.toString() || '{}'))) ?? null);
      if (Buffer.byteLength(reply.body) > MAX_PAYLOAD_BYTES) throw new Error('The answer is too large');
      return reply;
    } catch (error) {
      return functionError(error.name, error.message);
    }
  }

  /** Returns what deletes it. */
  function addFunction(arn: string, code: FunctionCode) {
    functions.set(arn, code);
    return () => void functions.delete(arn);
  }

  return { addFunction, answer };
}

/** Lambda reports a failure of the function's own with status 200. */
const functionError = (errorType: string, errorMessage: string) =>
  jsonReply({ errorType, errorMessage }, 200, { 'x-amz-function-error': 'Unhandled' });
