import { unique } from '../../lists.ts';
import { podSchema, type Workload } from '../../model/snapshot/backend.ts';
import { leaseSchema, type CaWriter } from '../../model/snapshot/ca-writer.ts';
import { formatLabels } from '../../model/snapshot/selector.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { ifRead } from '../../model/snapshot/source.ts';
import { injectionOf } from '../../products/ca.ts';
import { knownConfiguration } from '../../products/lookup.ts';
import { recognise } from '../../products/recognise.ts';
import type { Catalogue, Product } from '../../products/schema.ts';
import type { Client } from './client.ts';
import { attempt, list } from './read.ts';
import { listKind } from './workloads.ts';

type Seen = Pick<Snapshot, 'mutating' | 'validating' | 'crds' | 'apiServices' | 'backends'>;

/** The injectors that some annotation asks for, and the CA writers of add-ons that lack a caBundle. */
export function readCaWriters(client: Client, catalogue: Catalogue, seen: Seen): Promise<CaWriter[]> {
  const configurations = [seen.mutating, seen.validating].flatMap((source) => ifRead(source) ?? []);
  const objects = [...configurations, ...(ifRead(seen.crds) ?? []), ...(ifRead(seen.apiServices) ?? [])];
  const awaited = unique([
    ...objects.flatMap(({ metadata }) => injectionOf(catalogue, metadata)?.product ?? []),
    ...configurations
      .filter(({ webhooks }) => webhooks.some(({ clientConfig }) => !clientConfig.caBundle))
      .flatMap((configuration) => knownConfiguration(catalogue, configuration)?.product ?? []),
  ]);
  return Promise.all(
    awaited
      .filter(({ ca }) => ca?.component !== undefined)
      .map(async (product): Promise<CaWriter> => {
        const lease = product.ca?.lease;
        // By name in every namespace, since the one for leader election is a setting.
        const leases = {
          path: '/apis/coordination.k8s.io/v1/leases',
          query: { fieldSelector: `metadata.name=${lease ?? ''}` },
        };
        return {
          product: product.name,
          deployments: await attempt('list deployments', readDeployments(client, catalogue, product, seen)),
          ...(lease !== undefined && {
            leases: await attempt('list leases', list(client, leases, leaseSchema)),
          }),
        };
      }),
  );
}

async function readDeployments(
  client: Client,
  catalogue: Catalogue,
  product: Product,
  { backends }: Seen,
): Promise<Extract<CaWriter['deployments'], { status: 'read' }>['value']> {
  const { component = '', injectsFor = [] } = product.ca ?? {};
  const isWriter = (workload: Workload): boolean =>
    recognise([product], workload)?.component === component ||
    // A repackaged injector keeps its name, and must not be called absent.
    (injectsFor.length > 0 && workload.metadata.name.includes(component));
  const writersIn = async (namespace?: string): Promise<Workload[]> =>
    (await listKind(client, catalogue, 'Deployment', namespace)).filter(isWriter);

  const home = backends.find(({ workloads }) =>
    ifRead(workloads)?.some((each) => recognise([product], each)),
  );
  const nearby = home ? await writersIn(home.namespace) : [];
  return Promise.all(
    (nearby.length > 0 ? nearby : await writersIn()).map(async (workload) => {
      const request = {
        path: `/api/v1/namespaces/${workload.metadata.namespace ?? ''}/pods`,
        query: { labelSelector: formatLabels(workload.spec.template.metadata.labels) },
      };
      return { workload, pods: await list(client, request, podSchema) };
    }),
  );
}
