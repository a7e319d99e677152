import { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
import { resolve } from 'node:path';
import type { User } from '@kubernetes/client-node';
// The package's index would also load a client class for every API group.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { createClient, type Client } from '../../lambda/collect/kubernetes/client.ts';
import type { Connection, Headers } from '../../lambda/collect/kubernetes/transport.ts';
import type { Cluster } from '../../lambda/model/snapshot/cluster.ts';
import type { KubeTarget } from '../../lambda/render/context.ts';
import type { ClusterOptions } from '../usage/options.ts';
import { runExecPlugin } from './exec-plugin.ts';
import { loadContext, type KubeContext } from './load.ts';
import { toCluster, toUser } from './translate.ts';

const TUNNEL_TIMEOUT_MS = 10_000;
const EKS_ARN = /^arn:[^:]+:eks:(?<region>[^:]+):(?<account>\d{12}):cluster\/(?<name>.+)$/;

/** Connects as kubectl would, and closes the connections afterwards. */
export async function withCluster<Result>(
  options: ClusterOptions,
  work: (client: Client, cluster: Cluster, target: KubeTarget) => Promise<Result>,
): Promise<Result> {
  const context = loadContext(options);
  const deadline = Date.now() + options.timeout * 1000;
  const connection = connectionFor(context, deadline);
  // A file that was given is named too, since the usual kubeconfig may have a context of the same name.
  const target = { context: context.name, kubeconfig: options.kubeconfig && resolve(options.kubeconfig) };
  try {
    return await work(createClient(connection, { deadline }), identityOf(context), target);
  } finally {
    connection.agent.destroy();
  }
}

/** `aws eks update-kubeconfig` names its entries by ARN, which gives findings the ids they have in the fleet. */
function identityOf(context: KubeContext): Cluster {
  const match = EKS_ARN.exec(context.cluster.name) ?? EKS_ARN.exec(context.name);
  const { name = context.name, account, region } = match?.groups ?? {};
  return { id: match?.[0] ?? context.name, name, account, region };
}

function connectionFor(context: KubeContext, deadline: number): Connection {
  const cluster = toCluster(context.cluster);
  const fromFile: User = context.user ? toUser(context.user) : { name: 'anonymous' };

  const currentUser = async (): Promise<User> => {
    // Like kubectl, send no credentials in the clear.
    if (cluster.server.startsWith('http:'))
      return { name: fromFile.name, impersonateUser: fromFile.impersonateUser };
    if (!context.user?.entry.exec || fromFile.token !== undefined) return fromFile;
    return {
      ...fromFile,
      ...(await runExecPlugin(context.user.entry.exec, context.user.file, cluster, deadline)),
    };
  };

  const signIn = async (): Promise<Headers> => {
    const kubeConfig = new KubeConfig();
    kubeConfig.loadFromClusterAndUser(cluster, await currentUser());
    // Only this timeout closes a tunnel that a proxy never answers, which would keep the process alive.
    const timeout = Math.max(Math.min(deadline - Date.now(), TUNNEL_TIMEOUT_MS), 1);
    const request: RequestOptions = { headers: {}, timeout };
    await kubeConfig.applyToHTTPSOptions(request);
    // An exec plugin may answer with a client certificate, so the agent is known only now.
    if (request.agent instanceof Agent) connection.agent = Object.assign(request.agent, { keepAlive: true });
    const groups = context.user?.entry['as-groups'] ?? [];
    return {
      ...Object.fromEntries(
        Object.entries(request.headers ?? {}).map(([name, value]) => [name, String(value)]),
      ),
      ...(request.auth && { authorization: `Basic ${Buffer.from(request.auth).toString('base64')}` }),
      ...(groups.length > 0 && { 'impersonate-group': groups }),
    };
  };
  let headers: ReturnType<typeof signIn> | undefined;
  let isSigningIn = false;
  const connection: Connection = {
    server: cluster.server,
    agent: new Agent(),
    credentials(rejected) {
      // Requests that are refused together share one run of the plugin.
      if (!headers || (rejected && !isSigningIn)) {
        isSigningIn = true;
        headers = signIn().finally(() => (isSigningIn = false));
      }
      return headers;
    },
  };
  return connection;
}
