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
import { APP_NAME, fullName, type Labels } from '../../model/snapshot/metadata.ts';
import { formatLabels, hasLabels } from '../../model/snapshot/selector.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead, read } from '../../model/snapshot/source.ts';
import { selectsWorkload, webhookPortsOf } from '../../model/snapshot/webhook-port.ts';
import { recognise } from '../../products/recognise.ts';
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
  if (service.value === null) return { ...backend, ...(await readRemains(client, catalogue, wanted)) };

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

/** What a missing Service may have belonged to, and the Services that may have taken its place. */
async function readRemains(
  client: Client,
  catalogue: Catalogue,
  wanted: WantedService,
): Promise<Pick<Backend, 'lookalikes' | 'workloads'>> {
  const { namespace } = wanted;
  const [services, all] = await Promise.all([
    attempt('list services', listServices(client, wanted)),
    isLegalName(namespace)
      ? attempt(`read workloads in ${namespace}`, listWorkloads(client, catalogue, namespace))
      : read<Workload[]>([]),
  ]);
  const { alike = [], neighbours = [] } = ifRead(services) ?? {};
  const lacksService = (workload: Workload): boolean =>
    webhookPortsOf(workload).length > 0 && !neighbours.some((service) => selectsWorkload(service, workload));
  const related = (ifRead(all) ?? []).filter(
    (workload) => isNamedLike(wanted, workload) || lacksService(workload) || recognise(catalogue, workload),
  );
  // A release under another name keeps the chart's suffix: "old-operator-webhook", "new-operator-webhook".
  const suffix = wanted.name.split('-').at(-1) ?? '';
  const nearby = neighbours.filter(
    (service) =>
      service.metadata.name.split('-').includes(suffix) ||
      related.some((workload) => selectsWorkload(service, workload)),
  );
  const lookalikes = unique([...alike, ...nearby], ({ metadata }) => fullName(metadata));
  return {
    lookalikes: services.status === 'read' ? read(lookalikes) : services,
    workloads: all.status === 'read' ? read(related) : all,
  };
}

function isNamedLike({ namespace, name, appNames }: WantedService, { metadata }: Workload): boolean {
  const words = name.split('-').filter((word) => !COMMON_WORDS.has(word));
  // A Service called "webhook-service" could be anything's, and so could one in a namespace named after it.
  const couldBeAnything = words.length === 0 || namespace.split('-').some((word) => words.includes(word));
  return (
    couldBeAnything ||
    appNames.includes(metadata.labels[APP_NAME] ?? '') ||
    metadata.name.split('-').some((word) => words.includes(word))
  );
}

/** Those of the same name or application anywhere, and all that are in its namespace. */
async function listServices(
  client: Client,
  wanted: WantedService,
): Promise<{ alike: Service[]; neighbours: Service[] }> {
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
  return { alike: found.flat(), neighbours };
}
