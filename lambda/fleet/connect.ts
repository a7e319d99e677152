import { Agent } from 'node:https';
import type { Connection } from '../cluster/transport.ts';
import type { Member } from './fleet.ts';
import type { AssumeRole } from './roles.ts';
import { eksToken } from './token.ts';

/** Shorter than the time that `roleSessions` leaves on a session. */
const TOKEN_REUSE_MS = 4 * 60_000;

export function connect({ cluster, endpoint }: Member, assumeRole: AssumeRole): Connection {
  const { name, region, roleArn } = cluster;
  if (!endpoint?.url.startsWith('https://') || region === undefined || roleArn === undefined) {
    throw new Error(`EKS gave no HTTPS endpoint for ${cluster.id}`);
  }
  let token: { value: string; signedAt: number } | undefined;
  return {
    server: endpoint.url,
    // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch verification off.
    agent: new Agent({
      keepAlive: true,
      ca: Buffer.from(endpoint.caData, 'base64'),
      rejectUnauthorized: true,
    }),
    async credentials(rejected) {
      if (!token || rejected || Date.now() - token.signedAt > TOKEN_REUSE_MS) {
        token = {
          value: await eksToken(name, region, await assumeRole(roleArn, rejected)),
          signedAt: Date.now(),
        };
      }
      return { authorization: `Bearer ${token.value}` };
    },
  };
}
