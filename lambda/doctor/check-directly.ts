import { Agent } from 'node:https';
import * as z from 'zod';
import { createClient } from '../cluster/client.ts';
import type { EksAccess } from '../cluster/collect-from.ts';
import { get } from '../cluster/read.ts';
import { whyUnreachable } from '../cluster/unreachable.ts';
import type { Cluster } from '../snapshot/cluster.ts';
import type { Failure } from './checkup.ts';
import { explainUnreachable, explainUnread } from './explain.ts';
import { standardPermissions, tryPermissions } from './permissions.ts';

const FIRST_CONTACT = { path: '/version', timeoutMs: 10_000 };

export async function checkDirectly(
  { url, caData, token }: EksAccess,
  cluster: Cluster,
  deadline: number,
): Promise<Failure | undefined> {
  if (!url.startsWith('https://')) throw new Error(`the endpoint of ${cluster.id} is not HTTPS`);
  // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch verification off.
  const agent = new Agent({ keepAlive: true, ca: Buffer.from(caData, 'base64'), rejectUnauthorized: true });
  const credentials = async (rejected: boolean): Promise<{ authorization: string }> => ({
    authorization: `Bearer ${await token(rejected)}`,
  });
  const client = createClient({ server: url, agent, credentials }, { deadline });
  try {
    const unreachable = await get(client, FIRST_CONTACT, z.object({ gitVersion: z.string() })).then(
      () => undefined,
      whyUnreachable,
    );
    if (unreachable) return explainUnreachable(cluster, unreachable);

    const unread = await tryPermissions(client);
    return unread.filter(({ status }) => status === 'forbidden').length === standardPermissions().length
      ? explainUnreachable(cluster, { reason: 'forbidden', error: 'every permission is forbidden' })
      : explainUnread(cluster, unread);
  } finally {
    agent.destroy();
  }
}
