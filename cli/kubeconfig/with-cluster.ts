import { Agent } from 'node:http';
import type { RequestOptions } from 'node:https';
// The package's index would also load a client class for every API group.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { createClient, type Client } from '../../lambda/cluster/client.ts';
import type { Connection, Headers } from '../../lambda/cluster/transport.ts';
import type { Cluster } from '../../lambda/snapshot/cluster.ts';
import type { ClusterOptions } from '../options.ts';
import { loadContext, type KubeContext } from './load.ts';
import { toCluster, toUser } from './translate.ts';

const EKS_ARN = /^arn:[^:]+:eks:(?<region>[^:]+):(?<account>\d{12}):cluster\/(?<name>.+)$/;

/** Connects as kubectl would, and closes the connections afterwards. */
export async function withCluster<Result>(
  options: ClusterOptions,
  work: (client: Client, cluster: Cluster) => Promise<Result>,
): Promise<Result> {
  const context = loadContext(options);
  const connection = connectionFor(context);
  try {
    return await work(
      createClient(connection, { deadline: Date.now() + options.timeout * 1000 }),
      identityOf(context),
    );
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

function connectionFor(context: KubeContext): Connection {
  const cluster = toCluster(context.cluster);
  const kubeConfig = new KubeConfig();
  kubeConfig.loadFromClusterAndUser(
    cluster,
    context.user ? toUser(context.user, cluster) : { name: 'anonymous' },
  );

  const signIn = async (): Promise<Headers> => {
    const request: RequestOptions = { headers: {} };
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
  const connection: Connection = {
    server: cluster.server,
    agent: new Agent(),
    credentials: (rejected) => (headers = rejected || !headers ? signIn() : headers),
  };
  return connection;
}
