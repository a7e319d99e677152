import * as z from 'zod';
import { unique } from '../lists.ts';
import {
  endpointSliceSchema,
  namespaceSchema,
  podSchema,
  serviceSchema,
  workloadSchema,
  type Backend,
  type Pod,
  type Service,
  type Workload,
} from '../snapshot/backend.ts';
import type { Labels } from '../snapshot/metadata.ts';
import { workloadOf } from '../snapshot/owners.ts';
import { formatLabels, hasLabels } from '../snapshot/selector.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { read } from '../snapshot/source.ts';
import type { Client, Query } from './client.ts';
import { attempt, getIfExists, list } from './read.ts';

export interface WantedService {
  namespace: string;
  name: string;
  /** Values of `app.kubernetes.io/name` that the intended Service may carry, should this one be missing. */
  appNames: string[];
}

// A webhook may name any text as its Service. Only a legal name may become part of a request path.
function isLegalName(name: string): boolean {
  return /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name);
}

export async function readNamespace(client: Client, name: string): Promise<Snapshot['namespaces'][number]> {
  if (!isLegalName(name)) return { name, namespace: read(null) };
  const reading = getIfExists(client, `/api/v1/namespaces/${name}`, namespaceSchema);
  return { name, namespace: await attempt(`get namespace ${name}`, reading) };
}

/** Every request here is narrowed by name or label, so its cost does not follow the cluster's size. */
export async function readBackend(client: Client, wanted: WantedService): Promise<Backend> {
  const { namespace, name } = wanted;
  const service =
    isLegalName(namespace) && isLegalName(name)
      ? await attempt(
          `get service ${namespace}/${name}`,
          getIfExists(client, `/api/v1/namespaces/${namespace}/services/${name}`, serviceSchema),
        )
      : read(null);
  const nothing = read([]);
  const backend = {
    namespace,
    name,
    service,
    endpointSlices: nothing,
    pods: nothing,
    workloads: nothing,
    lookalikes: nothing,
  };
  if (service.status !== 'read')
    return { ...backend, endpointSlices: service, pods: service, workloads: service };
  if (service.value === null) {
    return { ...backend, lookalikes: await attempt('list services', findLookalikes(client, wanted)) };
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
    Object.keys(selector).length > 0 ? readSelected(client, namespace, selector) : {},
  ]);
  return { ...backend, endpointSlices, ...behind };
}

async function readSelected(
  client: Client,
  namespace: string,
  selector: Labels,
): Promise<Pick<Backend, 'pods' | 'workloads'>> {
  const request = {
    path: `/api/v1/namespaces/${namespace}/pods`,
    query: { labelSelector: formatLabels(selector) },
  };
  const pods = await attempt(`list pods in ${namespace}`, list(client, request, podSchema));
  if (pods.status !== 'read') return { pods, workloads: pods };
  const workloads =
    pods.value.length > 0
      ? readOwners(client, namespace, pods.value)
      : findWorkloads(client, namespace, selector);
  return { pods, workloads: await attempt(`read workloads in ${namespace}`, workloads) };
}

function workloadsPath(namespace: string, kind: Workload['kind']): string {
  return `/apis/apps/v1/namespaces/${namespace}/${kind.toLowerCase()}s`;
}

async function readOwners(client: Client, namespace: string, pods: Pod[]): Promise<Workload[]> {
  const owners = unique(
    pods.flatMap((pod) => workloadOf(pod) ?? []),
    ({ kind, name }) => `${kind}/${name}`,
  );
  const workloads = await Promise.all(
    owners
      .filter(({ name }) => name.split('.').every(isLegalName))
      .map(({ kind, name }) =>
        getIfExists(client, `${workloadsPath(namespace, kind)}/${name}`, workloadSchema),
      ),
  );
  return workloads.filter((workload) => workload !== null);
}

/** With no pod to lead to it, a workload is found by the labels that its pods would have. */
async function findWorkloads(client: Client, namespace: string, selector: Labels): Promise<Workload[]> {
  const lists = await Promise.all(
    workloadSchema.shape.kind.options.map((kind) =>
      // The items of a list carry no kind.
      list(
        client,
        { path: workloadsPath(namespace, kind) },
        workloadSchema.extend({ kind: z.literal(kind).default(kind) }),
      ),
    ),
  );
  return lists.flat().filter((workload) => hasLabels(workload.spec.template.metadata.labels, selector));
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
