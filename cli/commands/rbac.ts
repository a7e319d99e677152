import { listCrds } from '../../lambda/collect/kubernetes/collect.ts';
import { messageOf } from '../../lambda/errors.ts';
import { conversionWebhook, type Crd } from '../../lambda/model/snapshot/crd.ts';
import {
  customResourceRole,
  standardRbac,
  standardRoleCovers,
  toManifest,
} from '../../lambda/products/rbac.ts';
import { withCluster } from '../kubeconfig/with-cluster.ts';
import type { ClusterOptions } from '../usage/options.ts';

export async function rbac(options: ClusterOptions): Promise<void> {
  const isGivenCluster = options.kubeconfig !== undefined || options.context !== undefined;
  const crds = isGivenCluster ? await crdsOf(options) : [];
  const toProbe = crds.filter((crd) => conversionWebhook(crd) && !standardRoleCovers(crd));
  process.stdout.write(toManifest([...standardRbac(), ...toProbe.map(customResourceRole)]));
}

async function crdsOf(options: ClusterOptions): Promise<Crd[]> {
  return withCluster(options, (client, cluster) =>
    listCrds(client).catch((error: unknown) => {
      throw new Error(`could not list the CRDs of ${cluster.id}: ${messageOf(error)}`);
    }),
  );
}
