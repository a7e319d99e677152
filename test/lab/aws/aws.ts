import { AssumeRoleCommand, STSClient } from '@aws-sdk/client-sts';
import type { IncomingMessage } from 'node:http';
import { createServer } from 'node:http';
import { testEnvironment } from '../../environment.ts';
import { replyWith, send } from '../host/http.ts';
import { assertInsideLab, listen, newLoopbackAddress } from '../host/network.ts';
import { startDaemon } from '../host/programs.ts';
import { withTeardown } from '../host/teardown.ts';
import { describeCall, errorReply, type AwsCall } from './calls.ts';
import { createCloudFormation } from './cloudformation.ts';
import { createEks } from './eks.ts';
import { createInterceptors } from './interceptors.ts';
import { createLambda } from './lambda.ts';
import { filterLogEvents } from './logs.ts';
import { createBucket, createTopic, type ClientConfig } from './resources.ts';
import { createSts } from './sts.ts';

const MOTO_PORT = 5000;
const DUMMY_CREDENTIALS = {
  accessKeyId: testEnvironment.AWS_ACCESS_KEY_ID,
  secretAccessKey: testEnvironment.AWS_SECRET_ACCESS_KEY,
};

export type Aws = Awaited<ReturnType<typeof startAws>>;

/** moto, behind a front that answers EKS, Invoke and DescribeStacks, guards AssumeRole, and records and intercepts calls. */
export async function startAws() {
  assertInsideLab();
  return withTeardown(async (defer) => {
    const motoAddress = newLoopbackAddress();
    const motoUrl = `http://${motoAddress}:${MOTO_PORT}`;
    const sts = createSts();
    const eks = await createEks(sts.findPrincipal);
    const lambda = createLambda();
    const cloudFormation = createCloudFormation();
    const { intercept, fail, dispatch } = createInterceptors();
    const calls: AwsCall[] = [];

    async function route(call: AwsCall, request: IncomingMessage) {
      const askMoto = () => forward(motoUrl, request, call.body);
      if (call.service === 'eks' || call.action === 'AssumeRole') {
        if (!call.principal)
          return errorReply(call, 403, 'InvalidClientTokenId', 'The access key is not known');
        return call.service === 'eks' ? eks.answer(call) : sts.assumeRole(call, askMoto);
      }
      if (call.action === 'Invoke' || call.action === 'InvokeDryRun') return lambda.answer(call);
      if (call.action === 'FilterLogEvents')
        return filterLogEvents(call.body, (body) => forward(motoUrl, request, body));
      if (call.action === 'DescribeStacks') return cloudFormation.answer(call);
      return askMoto();
    }

    const answer = replyWith(async (request, body) => {
      const call = describeCall(request, body);
      const caller = sts.findPrincipal(call.accessKeyId);
      calls.push(Object.assign(call, { principal: caller?.arn, account: caller?.account }));
      const reply = await dispatch(call, () => route(call, request));
      call.status = reply.status;
      return reply;
    });
    // With no idle timeout, a client never reuses a connection just as it closes.
    const front = await listen(createServer({ keepAliveTimeout: 0 }, answer), '127.0.0.1');
    defer(front.close);

    const moto = await startDaemon(
      'python',
      ['-m', 'moto.server', '--host', motoAddress, '--port', String(MOTO_PORT)],
      () => send(`${motoUrl}/moto-api/`),
      // moto's Step Functions send their Lambda calls to this port.
      { MOTO_PORT: String(front.port) },
    );
    defer(moto.stop);

    const url = `http://127.0.0.1:${front.port}`;
    const clientConfig = {
      endpoint: url,
      region: testEnvironment.AWS_REGION,
      credentials: DUMMY_CREDENTIALS,
    };
    // A test's own set-up goes straight to moto, so that `calls` holds only what the product did.
    const direct = { ...clientConfig, endpoint: motoUrl };

    /** Credentials of any role, as Lambda hands them to a function. */
    async function credentialsFor(roleArn: string) {
      const command = new AssumeRoleCommand({ RoleArn: roleArn, RoleSessionName: 'lab' });
      const { AccessKeyId, SecretAccessKey, SessionToken } = (await new STSClient(direct).send(command))
        .Credentials!;
      return sts.remember(roleArn, { AccessKeyId, SecretAccessKey, SessionToken });
    }

    return {
      url,
      motoUrl,
      env: { AWS_ENDPOINT_URL: url },
      clientConfig,
      calls,
      intercept,
      fail,
      addRole: sts.addRole,
      addCluster: eks.addCluster,
      addFunction: lambda.addFunction,
      addStack: cloudFormation.addStack,
      credentialsFor,
      createBucket: (name: string, config?: Partial<ClientConfig>) =>
        createBucket({ ...direct, ...config }, name),
      createTopic: (name: string, config?: Partial<ClientConfig>) =>
        createTopic({ ...direct, ...config }, name),
    };
  });
}

async function forward(motoUrl: string, request: IncomingMessage, body: Buffer) {
  const headers = { ...withoutHopHeaders(request.headers), 'content-length': body.length };
  const reply = await send(motoUrl, { method: request.method, path: request.url, headers }, body);
  return { ...reply, headers: withoutHopHeaders(reply.headers) };
}

function withoutHopHeaders(headers: IncomingMessage['headers']) {
  const hopHeaders = ['connection', 'expect', 'transfer-encoding'];
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !hopHeaders.includes(name)));
}
