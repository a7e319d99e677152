import { AssumeRoleCommand, type STSClient } from '@aws-sdk/client-sts';
import { partition } from '@aws-sdk/util-endpoints';
import type { AwsCredentialIdentity } from '@smithy/types';
import { TOOL_NAME } from '../version.ts';

/** A token dies with the credentials that signed it, so they are renewed well before they expire. */
const RENEW_BEFORE_MS = 5 * 60_000;

/** `renew` discards a session that the other end has refused. */
export type AssumeRole = (roleArn: string, renew?: boolean) => Promise<AwsCredentialIdentity>;

export function memberRoleArn(
  { account, region }: { account: string; region: string },
  roleName: string,
): string {
  return `arn:${partition(region).name}:iam::${account}:role/${roleName}`;
}

/** One session for each role. It is made in the home region, since its credentials work in every other. */
export function roleSessions(sts: STSClient, externalId: string | undefined): AssumeRole {
  const sessions = new Map<string, Promise<AwsCredentialIdentity>>();

  const start = (roleArn: string): Promise<AwsCredentialIdentity> => {
    const session = assume(sts, roleArn, externalId);
    sessions.set(roleArn, session);
    session.catch(() => sessions.delete(roleArn));
    return session;
  };

  return async (roleArn, renew = false) => {
    const cached = sessions.get(roleArn);
    if (!cached) return start(roleArn);
    const credentials = await cached;
    const isFresh = (credentials.expiration?.getTime() ?? Infinity) - Date.now() > RENEW_BEFORE_MS;
    if (isFresh && !renew) return credentials;
    const latest = sessions.get(roleArn);
    return latest && latest !== cached ? latest : start(roleArn);
  };
}

async function assume(
  sts: STSClient,
  RoleArn: string,
  ExternalId: string | undefined,
): Promise<AwsCredentialIdentity> {
  const { Credentials } = await sts.send(
    new AssumeRoleCommand({ RoleArn, RoleSessionName: TOOL_NAME, ExternalId }),
  );
  if (!Credentials?.AccessKeyId || !Credentials.SecretAccessKey)
    throw new Error(`STS gave no credentials for ${RoleArn}`);
  return {
    accessKeyId: Credentials.AccessKeyId,
    secretAccessKey: Credentials.SecretAccessKey,
    sessionToken: Credentials.SessionToken,
    expiration: Credentials.Expiration,
  };
}
