import { listCrds } from '../../lambda/collect/kubernetes/collect.ts';
import { messageOf } from '../../lambda/errors.ts';
import { conversionWebhook, type Crd } from '../../lambda/model/snapshot/crd.ts';
import { shippedProducts } from '../../lambda/products/load.ts';
import { knownCrds } from '../../lambda/products/lookup.ts';
import { customResourceRole, standardRbac, toManifest } from '../../lambda/products/rbac.ts';
import { withCluster } from '../kubeconfig/with-cluster.ts';
import type { ClusterOptions } from '../usage/options.ts';

export async function rbac(options: ClusterOptions): Promise<void> {
  const isGivenCluster = options.kubeconfig !== undefined || options.context !== undefined;
  const crds = isGivenCluster ? await crdsOf(options) : [];
  const catalogue = shippedProducts();
  const isGranted = ({ metadata }: Crd): boolean =>
    knownCrds(catalogue, metadata.name).some(({ holdsNoSecrets }) => holdsNoSecrets);
  const toProbe = crds.filter((crd) => conversionWebhook(crd) && !isGranted(crd));
  process.stdout.write(toManifest([...standardRbac(catalogue), ...toProbe.map(customResourceRole)]));
}

async function crdsOf(options: ClusterOptions): Promise<Crd[]> {
  return withCluster(options, (client, cluster) =>
    listCrds(client).catch((error: unknown) => {
      throw new Error(`could not list the CRDs of ${cluster.id}: ${messageOf(error)}`);
    }),
  );
}
