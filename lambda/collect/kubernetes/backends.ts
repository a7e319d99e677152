import { unique } from '../../lists.ts';
import {
  bareBackend,
  endpointSliceSchema,
  namespaceSchema,
  podSchema,
  serviceSchema,
  type Backend,
  type Service,
  type Workload,
} from '../../model/snapshot/backend.ts';
import { isLive } from '../../model/snapshot/live-pod.ts';
import type { Labels } from '../../model/snapshot/metadata.ts';
import { formatLabels, hasLabels } from '../../model/snapshot/selector.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { read } from '../../model/snapshot/source.ts';
import type { Catalogue } from '../../products/schema.ts';
import type { WantedService } from './called-services.ts';
import type { Client, Query } from './client.ts';
import { isLegalName } from './names.ts';
import { attempt, getIfExists, list } from './read.ts';
import { listWorkloads, readOwners } from './workloads.ts';

const COMMON_WORDS = new Set(['webhook', 'webhooks', 'service', 'svc', 'admission', 'system']);

export async function readNamespace(client: Client, name: string): Promise<Snapshot['namespaces'][number]> {
  if (!isLegalName(name)) return { name, namespace: read(null) };
  const reading = getIfExists(client, `/api/v1/namespaces/${name}`, namespaceSchema);
  return { name, namespace: await attempt(`get namespace ${name}`, reading) };
}

/** Every request here is narrowed by name or label, so its cost does not follow the cluster's size. */
export async function readBackend(
  client: Client,
  catalogue: Catalogue,
  wanted: WantedService,
): Promise<Backend> {
  const { namespace, name } = wanted;
  const service =
    isLegalName(namespace) && isLegalName(name)
      ? await attempt(
          `get service ${namespace}/${name}`,
          getIfExists(client, `/api/v1/namespaces/${namespace}/services/${name}`, serviceSchema),
        )
      : read(null);
  const backend = bareBackend(wanted, service);
  if (service.status !== 'read') return backend;
  if (service.value === null) {
    const [lookalikes, workloads] = await Promise.all([
      attempt('list services', findLookalikes(client, wanted)),
      attempt(`read workloads in ${namespace}`, findRelatedWorkloads(client, catalogue, wanted)),
    ]);
    return { ...backend, lookalikes, workloads };
  }

  const { selector } = service.value.spec;
  const slices = list(
    client,
    {
      path: `/apis/discovery.k8s.io/v1/namespaces/${namespace}/endpointslices`,
      query: { labelSelector: `kubernetes.io/service-name=${name}` },
    },
    endpointSliceSchema,
  );
  const [endpointSlices, behind] = await Promise.all([
    attempt(`list endpointslices in ${namespace}`, slices),
    Object.keys(selector).length > 0 ? readSelected(client, catalogue, namespace, selector) : {},
  ]);
  return { ...backend, endpointSlices, ...behind };
}

async function readSelected(
  client: Client,
  catalogue: Catalogue,
  namespace: string,
  selector: Labels,
): Promise<Pick<Backend, 'pods' | 'workloads'>> {
  const request = {
    path: `/api/v1/namespaces/${namespace}/pods`,
    query: { labelSelector: formatLabels(selector) },
  };
  const pods = await attempt(`list pods in ${namespace}`, list(client, request, podSchema));
  if (pods.status !== 'read') return { pods, workloads: pods };
  const live = pods.value.filter(isLive);
  const workloads =
    live.length > 0
      ? readOwners(client, catalogue, namespace, live)
      : listWorkloads(client, catalogue, namespace).then((all) =>
          all.filter(({ spec }) => hasLabels(spec.template.metadata.labels, selector)),
        );
  return { pods, workloads: await attempt(`read workloads in ${namespace}`, workloads) };
}

/** What a missing Service may have belonged to. If any of it still runs, the operator was not uninstalled. */
async function findRelatedWorkloads(
  client: Client,
  catalogue: Catalogue,
  { namespace, name, appNames }: WantedService,
): Promise<Workload[]> {
  if (!isLegalName(namespace)) return [];
  const words = name.split('-').filter((word) => !COMMON_WORDS.has(word));
  // A Service called "webhook-service" could be anything's, and so could one in a namespace named after it.
  const couldBeAnything = words.length === 0 || namespace.split('-').some((word) => words.includes(word));
  const isRelated = ({ metadata }: Workload): boolean =>
    couldBeAnything ||
    appNames.includes(metadata.labels['app.kubernetes.io/name'] ?? '') ||
    metadata.name.split('-').some((word) => words.includes(word));
  return (await listWorkloads(client, catalogue, namespace)).filter(isRelated);
}

async function findLookalikes(client: Client, wanted: WantedService): Promise<Service[]> {
  const appNames = wanted.appNames.filter(isLegalName);
  const queries: Query[] = [];
  if (isLegalName(wanted.name)) queries.push({ fieldSelector: `metadata.name=${wanted.name}` });
  if (appNames.length > 0)
    queries.push({ labelSelector: `app.kubernetes.io/name in (${appNames.join(',')})` });
  const found = await Promise.all(
    queries.map((query) => list(client, { path: '/api/v1/services', query }, serviceSchema)),
  );
  const neighbours = isLegalName(wanted.namespace)
    ? await list(client, { path: `/api/v1/namespaces/${wanted.namespace}/services` }, serviceSchema)
    : [];
  // A release under another name keeps the chart's suffix: "old-operator-webhook", "new-operator-webhook".
  const suffix = wanted.name.split('-').at(-1) ?? '';
  const renamed = neighbours.filter(({ metadata }) => metadata.name.split('-').includes(suffix));
  return unique(
    [...found.flat(), ...renamed],
    ({ metadata }) => `${metadata.namespace ?? ''}/${metadata.name}`,
  );
}
