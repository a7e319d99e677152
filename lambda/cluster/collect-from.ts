import { Agent } from 'node:https';
import type { Cluster } from '../snapshot/cluster.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { createClient } from './client.ts';
import { collect, type CollectOptions } from './collect.ts';

export interface EksAccess {
  url: string;
  caData: string;
  /** `rejected` says that the last one got a 401. */
  token: (rejected: boolean) => Promise<string>;
}

/** Collects from an EKS endpoint, trusting its CA alone. */
export async function collectFrom(
  { url, caData, token }: EksAccess,
  cluster: Cluster,
  deadline: number,
  options: CollectOptions,
): Promise<Snapshot> {
  if (!url.startsWith('https://')) throw new Error(`the endpoint of ${cluster.id} is not HTTPS`);
  // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch verification off.
  const agent = new Agent({ keepAlive: true, ca: Buffer.from(caData, 'base64'), rejectUnauthorized: true });
  const credentials = async (rejected: boolean): Promise<{ authorization: string }> => ({
    authorization: `Bearer ${await token(rejected)}`,
  });
  try {
    return await collect(createClient({ server: url, agent, credentials }, { deadline }), cluster, options);
  } finally {
    agent.destroy();
  }
}
