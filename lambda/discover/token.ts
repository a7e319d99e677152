import { partition } from '@aws-sdk/util-endpoints';
import { Hash } from '@smithy/hash-node';
import { SignatureV4 } from '@smithy/signature-v4';
import type { AwsCredentialIdentity } from '@smithy/types';
import type { Cluster } from '../model/snapshot/cluster.ts';
import type { AssumeRole } from './roles.ts';

/** EKS refuses more than 900. It does not set the token's life, which is always 15 minutes. */
const PRESIGN_EXPIRES_SECONDS = 60;

/**
 * An EKS bearer token: a presigned GetCallerIdentity URL, bound to the cluster's name (on Outposts, its id). It opens any
 * cluster of that name that maps the role, so it must never be logged or stored.
 */
export async function eksToken(
  audience: string,
  region: string,
  credentials: AwsCredentialIdentity,
): Promise<string> {
  // EKS makes this call, not the auditor, so AWS_ENDPOINT_URL must not apply.
  const hostname = `sts.${region}.${partition(region).dnsSuffix}`;
  const signer = new SignatureV4({ service: 'sts', region, credentials, sha256: Hash.bind(null, 'sha256') });
  const { query = {} } = await signer.presign(
    {
      method: 'GET',
      protocol: 'https:',
      hostname,
      path: '/',
      query: { Action: 'GetCallerIdentity', Version: '2011-06-15' },
      headers: { host: hostname, 'x-k8s-aws-id': audience },
    },
    { expiresIn: PRESIGN_EXPIRES_SECONDS },
  );
  const parameters = Object.entries(query).map(
    ([key, value]) => `${key}=${encodeURIComponent(String(value))}`,
  );
  return `k8s-aws-v1.${Buffer.from(`https://${hostname}/?${parameters.join('&')}`).toString('base64url')}`;
}

/** Shorter than the time that `roleSessions` leaves on a session. */
const TOKEN_REUSE_MS = 4 * 60_000;

/** Signs a token when first asked, and again when it is old or has been rejected. */
export function tokenSource(
  { name, localClusterId, region = '', roleArn = '' }: Cluster,
  assumeRole: AssumeRole,
): (rejected: boolean) => Promise<string> {
  let token: { value: string; signedAt: number } | undefined;
  return async (rejected) => {
    if (!token || rejected || Date.now() - token.signedAt > TOKEN_REUSE_MS) {
      token = {
        value: await eksToken(localClusterId ?? name, region, await assumeRole(roleArn, rejected)),
        signedAt: Date.now(),
      };
    }
    return token.value;
  };
}
