import * as z from 'zod';
import { unique } from '../../lists.ts';
import { remember } from '../../memoize.ts';
import type { Backend } from '../../model/snapshot/backend.ts';
import { labelsSchema } from '../../model/snapshot/metadata.ts';
import { networkPolicySchema } from '../../model/snapshot/network-policy.ts';
import { selects } from '../../model/snapshot/selector.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead, read } from '../../model/snapshot/source.ts';
import type { Client } from './client.ts';
import { attempt, list } from './read.ts';

const PLUGINS = ['aws-node', 'antrea-agent', 'calico-node', 'cilium', 'kube-flannel-ds', 'weave-net'];

const daemonSetSchema = z.object({
  metadata: z.object({ name: z.string() }),
  spec: z.object({ template: z.object({ spec: z.object({ nodeSelector: labelsSchema }) }) }),
  status: z.object({ desiredNumberScheduled: z.number().default(0) }).prefault({}),
});

/** What in the cluster may stand between the API server and the pods that it calls. */
export async function readPodNetwork(
  client: Client,
  backends: Backend[],
): Promise<Pick<Snapshot, 'backends' | 'networkPlugins'>> {
  if (!backends.some(({ pods }) => ifRead(pods)?.length)) return { backends };
  const policiesIn = remember((namespace: string) => {
    const path = `/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies`;
    return attempt(`list networkpolicies in ${namespace}`, list(client, { path }, networkPolicySchema));
  });
  const withPolicies = async (backend: Backend): Promise<Backend> => {
    const pods = ifRead(backend.pods) ?? [];
    if (pods.length === 0) return backend;
    const all = await policiesIn(backend.namespace);
    const selecting = ifRead(all)?.filter(({ spec }) =>
      pods.some(({ metadata }) => selects(spec.podSelector, metadata.labels)),
    );
    return { ...backend, networkPolicies: selecting ? read(selecting) : all };
  };
  const [networkPlugins, ...guarded] = await Promise.all([
    attempt('list daemonsets', listPlugins(client)),
    ...backends.map(withPolicies),
  ]);
  return { backends: guarded, networkPlugins };
}

async function listPlugins(client: Client): Promise<string[]> {
  const all = await list(client, { path: '/apis/apps/v1/daemonsets' }, daemonSetSchema);
  // The usual way to switch aws-node off is a nodeSelector that no node has.
  const active = all.filter(
    ({ spec, status }) =>
      status.desiredNumberScheduled > 0 || Object.keys(spec.template.spec.nodeSelector).every(isOsLabel),
  );
  return unique(active.map(({ metadata }) => metadata.name).filter((name) => PLUGINS.includes(name)));
}

function isOsLabel(label: string): boolean {
  return label === 'kubernetes.io/os';
}
