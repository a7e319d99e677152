import { Agent } from 'node:https';
import { createSecureContext } from 'node:tls';
import type { Cluster } from '../../model/snapshot/cluster.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { createClient, type Client } from './client.ts';
import { collect, type CollectOptions } from './collect.ts';

export interface EksAccess {
  url: string;
  caData: string;
  /** `rejected` says that the last one got a 401. */
  token: (rejected: boolean) => Promise<string>;
}

/** Connects to an EKS endpoint, trusting its CA alone, and closes the connections afterwards. */
export async function withEksClient<Result>(
  { url, caData, token }: EksAccess,
  deadline: number,
  work: (client: Client) => Promise<Result>,
): Promise<Result> {
  if (!url.startsWith('https://')) throw new Error(`the endpoint ${url} is not HTTPS`);
  // One context for all the connections, since building it costs as much as a handshake.
  const secureContext = createSecureContext({ ca: Buffer.from(caData, 'base64') });
  // Stated outright, so that NODE_TLS_REJECT_UNAUTHORIZED cannot switch verification off.
  const agent = new Agent({ keepAlive: true, secureContext, rejectUnauthorized: true });
  const credentials = async (rejected: boolean): Promise<{ authorization: string }> => ({
    authorization: `Bearer ${await token(rejected)}`,
  });
  try {
    return await work(createClient({ server: url, agent, credentials }, { deadline }));
  } finally {
    agent.destroy();
  }
}

export function collectFrom(
  access: EksAccess,
  cluster: Cluster,
  deadline: number,
  options: CollectOptions,
): Promise<Snapshot> {
  return withEksClient(access, deadline, (client) => collect(client, cluster, options));
}
