// The package's index would also load a client class for every API group.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import type { Cluster } from '../../model/snapshot/cluster.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import type { Client } from './client.ts';
import { collect, type CollectOptions } from './collect.ts';
import { withClient, type SignInOptions } from './connect.ts';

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
  const cluster = { name: 'eks', server: url, caData, skipTLSVerify: false };
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(cluster, { name: 'auditor' });
  let latest: SignInOptions | undefined;
  const signIn = async (rejected: boolean): Promise<SignInOptions> => {
    const user = { name: 'auditor', token: await token(rejected) };
    if (latest && kubeConfig.users[0]?.token === user.token) return latest;
    kubeConfig.users = [user];
    // Left to itself, the library obeys NODE_TLS_REJECT_UNAUTHORIZED, and trusts public CAs when caData is empty.
    latest = { rejectUnauthorized: true, ca: [] };
    return latest;
  };
  return withClient(kubeConfig, { signIn, deadline }, work);
}

export function collectFrom(
  access: EksAccess,
  cluster: Cluster,
  deadline: number,
  options: CollectOptions,
): Promise<Snapshot> {
  return withEksClient(access, deadline, (client) => collect(client, cluster, options));
}
