import * as z from 'zod';
import { unique } from '../../lists.ts';
import { workloadSchema, type Pod, type Workload } from '../../model/snapshot/backend.ts';
import { workloadOf } from '../../model/snapshot/owners.ts';
import type { Client, Query } from './client.ts';
import { isLegalName } from './names.ts';
import { getIfExists, list } from './read.ts';

type Kind = Workload['kind'];

// The items of a list carry no kind.
const itemSchema = (kind: Kind): z.ZodType<Workload> =>
  workloadSchema.extend({ kind: z.literal(kind).default(kind) });
const ITEM_SCHEMAS = {
  Deployment: itemSchema('Deployment'),
  StatefulSet: itemSchema('StatefulSet'),
  DaemonSet: itemSchema('DaemonSet'),
};

function pathOf(kind: Kind, namespace?: string): string {
  return `/apis/apps/v1${namespace === undefined ? '' : `/namespaces/${namespace}`}/${kind.toLowerCase()}s`;
}

function listKind(client: Client, kind: Kind, namespace?: string, query?: Query): Promise<Workload[]> {
  return list(client, { path: pathOf(kind, namespace), query }, ITEM_SCHEMAS[kind]);
}

export async function readOwners(client: Client, namespace: string, pods: Pod[]): Promise<Workload[]> {
  const owners = unique(
    pods.flatMap((pod) => workloadOf(pod) ?? []),
    ({ kind, name }) => `${kind}/${name}`,
  );
  const workloads = await Promise.all(
    owners
      .filter(({ name }) => name.split('.').every(isLegalName))
      .map(({ kind, name }) => getIfExists(client, `${pathOf(kind, namespace)}/${name}`, workloadSchema)),
  );
  return workloads.filter((workload) => workload !== null);
}

/** Only for a backend that is already broken, where no pod leads to its workload. */
export async function listWorkloads(client: Client, namespace: string): Promise<Workload[]> {
  const lists = await Promise.all(
    workloadSchema.shape.kind.options.map((kind) => listKind(client, kind, namespace)),
  );
  return lists.flat();
}

/** Deployments of these applications, in any namespace and under any release name. */
export async function findControllers(client: Client, appNames: string[]): Promise<Workload[]> {
  if (appNames.length === 0) return [];
  return listKind(client, 'Deployment', undefined, {
    labelSelector: `app.kubernetes.io/name in (${appNames.join(',')})`,
  });
}
