import { parseManifests } from '../../../cli/preflight/parse.ts';
import { calledServices } from '../../../lambda/collect/kubernetes/called-services.ts';
import { storageVersion } from '../../../lambda/model/snapshot/crd.ts';
import { snapshotSchema } from '../../../lambda/model/snapshot/snapshot.ts';
import { read } from '../../../lambda/model/snapshot/source.ts';
import { shippedProducts } from '../../../lambda/products/load.ts';
import { buildSnapshot, GOOD_BUNDLE, slice } from '../../lambda/evaluate/build-snapshot.ts';
import { toYaml } from './releases.ts';

export const manifestsOf = (objects: object[]) =>
  parseManifests([{ name: 'chart.yaml', text: toYaml(objects) }], 'shop', shippedProducts());

export const HELM = {
  annotations: { 'meta.helm.sh/release-name': 'billing', 'meta.helm.sh/release-namespace': 'shop' },
};

export function marked<Item extends { metadata: { labels?: object } }>(
  object: Item,
  marks: { labels?: object; [field: string]: unknown },
) {
  return {
    ...object,
    metadata: { ...object.metadata, ...marks, labels: { ...object.metadata.labels, ...marks.labels } },
  };
}

/** A cluster that runs these objects, with CAs injected and pods ready. `absent` names Services looked up in vain. */
export function running(
  objects: object[],
  { storedVersions = [], absent = [] }: { storedVersions?: string[]; absent?: object[] } = {},
) {
  const { mutating, validating, crds, services, workloads } = manifestsOf([
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } },
    ...objects,
  ]);
  for (const { webhooks } of validating)
    for (const { clientConfig } of webhooks) clientConfig.caBundle = GOOD_BUNDLE;
  for (const crd of crds) {
    crd.status.storedVersions = [...storedVersions, storageVersion(crd)];
    if (crd.spec.conversion.webhook) crd.spec.conversion.webhook.clientConfig.caBundle = GOOD_BUNDLE;
  }
  const declared = {
    mutating: read(mutating),
    validating: read(validating),
    crds: read(crds),
    apiServices: read([]),
  };
  const backends = [...calledServices(declared), ...absent].map(({ namespace, name }) => {
    const service = services.find(
      ({ metadata }) => metadata.name === name && metadata.namespace === namespace,
    );
    return {
      namespace,
      name,
      service: read(service ?? null),
      endpointSlices: read(service ? [slice([true, true])] : []),
      pods: read([]),
      workloads: read(service ? workloads : []),
      lookalikes: read(service ? [] : services),
    };
  });
  return snapshotSchema.parse({
    ...buildSnapshot({ series: [] }),
    ...declared,
    backends,
    controllers: read(workloads.filter(({ metadata }) => metadata.name === 'karpenter')),
    namespaces: ['kube-system', 'kube-node-lease', ...(objects.length > 0 ? ['shop'] : [])].map((name) => ({
      name,
      namespace: read({ metadata: { name } }),
    })),
  });
}
