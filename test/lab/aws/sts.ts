import { testEnvironment } from '../../environment.ts';
import type { Reply } from '../host/http.ts';
import type { Principal } from '../kubernetes/eks-token.ts';
import { errorReply, type AwsCall } from './calls.ts';

const MAX_CHAINED_SESSION_SECONDS = 3600;

/** Where moto puts the dummy credentials. */
export const HOME_ACCOUNT = '123456789012';

interface RoleOptions {
  externalId?: string;
  /** ARNs of the roles or users that may assume it. Left out, anyone may. */
  trusts?: string[];
}

/** moto lets anyone assume any role. This adds trust policies, and remembers whose each key is. */
export function createSts() {
  const roles = new Map<string, RoleOptions>();
  const principals = new Map<string, Principal>();
  principals.set(testEnvironment.AWS_ACCESS_KEY_ID, {
    arn: `arn:aws:iam::${HOME_ACCOUNT}:user/lab`,
    account: HOME_ACCOUNT,
    accessKeyId: testEnvironment.AWS_ACCESS_KEY_ID,
    secretAccessKey: testEnvironment.AWS_SECRET_ACCESS_KEY,
  });

  function addRole(account: string, name: string, options: RoleOptions = {}) {
    const arn = `arn:aws:iam::${account}:role/${name}`;
    roles.set(arn, options);
    return arn;
  }

  function remember(arn: string, { AccessKeyId, SecretAccessKey, SessionToken }: Record<string, string>) {
    const credentials = {
      accessKeyId: AccessKeyId,
      secretAccessKey: SecretAccessKey,
      sessionToken: SessionToken,
    };
    principals.set(AccessKeyId, { arn, account: arn.split(':')[4], ...credentials });
    return credentials;
  }

  function isTrusted({ params, principal }: AwsCall) {
    const role = roles.get(params.RoleArn);
    if (!role || (role.trusts && !role.trusts.includes(principal!))) return false;
    return role.externalId === undefined || role.externalId === params.ExternalId;
  }

  async function assumeRole(call: AwsCall, askMoto: () => Promise<Reply>) {
    const { RoleArn, RoleSessionName = '', DurationSeconds } = call.params;
    if (!/^[\w+=,.@-]{2,64}$/.test(RoleSessionName)) {
      return errorReply(call, 400, 'ValidationError', 'RoleSessionName is not valid');
    }
    if (Number(DurationSeconds) > MAX_CHAINED_SESSION_SECONDS) {
      return errorReply(call, 400, 'ValidationError', 'DurationSeconds is over the limit for role chaining');
    }
    if (!isTrusted(call)) {
      const message = `User: ${call.principal} is not authorized to perform: sts:AssumeRole on resource: ${RoleArn}`;
      return errorReply(call, 403, 'AccessDenied', message);
    }
    const reply = await askMoto();
    const fields = [...reply.body.toString().matchAll(/<(\w+)>([^<]+)</g)].map((match) => match.slice(1));
    if (reply.status === 200) remember(RoleArn, Object.fromEntries(fields));
    return reply;
  }

  return {
    addRole,
    assumeRole,
    remember,
    findPrincipal: (accessKeyId: string) => principals.get(accessKeyId),
  };
}
