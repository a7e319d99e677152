import { resolve } from 'node:path';
import type { Client } from '../../lambda/collect/kubernetes/client.ts';
import { withClient, type SignInOptions } from '../../lambda/collect/kubernetes/connect.ts';
import type { Cluster } from '../../lambda/model/snapshot/cluster.ts';
import type { KubeTarget } from '../../lambda/render/context.ts';
import type { ClusterOptions } from '../usage/options.ts';
import { runExecPlugin } from './exec-plugin.ts';
import { loadContext, type KubeContext } from './load.ts';

const EKS_ARN = /^arn:[^:]+:eks:(?<region>[^:]+):(?<account>\d{12}):cluster\/(?<name>.+)$/;

/** Connects as kubectl would, and closes the connections afterwards. */
export async function withCluster<Result>(
  options: ClusterOptions,
  work: (client: Client, cluster: Cluster, target: KubeTarget) => Promise<Result>,
): Promise<Result> {
  const context = loadContext(options);
  const deadline = Date.now() + options.timeout * 1000;
  let signedIn: Promise<SignInOptions> | undefined;
  const signIn = (rejected: boolean): Promise<SignInOptions> =>
    (signedIn = signedIn && !rejected ? signedIn : signInTo(context, deadline));
  // A file that was given is named too, since the usual kubeconfig may have a context of the same name.
  const target = { context: context.name, kubeconfig: options.kubeconfig && resolve(options.kubeconfig) };
  return withClient(context.kubeConfig, { signIn, deadline }, (client) =>
    work(client, identityOf(context), target),
  );
}

async function signInTo({ cluster, exec, groups }: KubeContext, deadline: number): Promise<SignInOptions> {
  const credentials = exec && (await runExecPlugin(exec, cluster, deadline));
  return { ...credentials, headers: { ...credentials?.headers, 'impersonate-group': groups } };
}

/** `aws eks update-kubeconfig` names its entries by ARN, which gives findings the ids they have in the fleet. */
function identityOf(context: KubeContext): Cluster {
  const match = EKS_ARN.exec(context.cluster.name) ?? EKS_ARN.exec(context.name);
  const { name = context.name, account, region } = match?.groups ?? {};
  return { id: match?.[0] ?? context.name, name, account, region };
}
