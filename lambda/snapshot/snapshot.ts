import * as z from 'zod';
import { backendSchema, namespaceSchema } from './backend.ts';
import { clusterSchema, unreachableSchema, type Cluster, type Unreachable } from './cluster.ts';
import { crdSchema } from './crd.ts';
import { readProbeSchema } from './probe.ts';
import { sourceSchema, type Source, type Unread } from './source.ts';
import { webhookConfigurationSchema } from './webhook.ts';

export const SNAPSHOT_VERSION = 1;

/**
 * All that the rules may know of a cluster. Objects keep their Kubernetes shape, and each schema is
 * an allow-list: the one definition trims what the API server sends and checks a file on replay.
 */
export const snapshotSchema = z.object({
  schemaVersion: z.literal(SNAPSHOT_VERSION),
  cluster: clusterSchema,
  collectedAt: z.iso.datetime(),
  unreachable: unreachableSchema.optional(),
  kubernetesVersion: z.string().optional(),
  mutating: sourceSchema(z.array(webhookConfigurationSchema)),
  validating: sourceSchema(z.array(webhookConfigurationSchema)),
  crds: sourceSchema(z.array(crdSchema)),
  namespaces: z.array(z.object({ name: z.string(), namespace: sourceSchema(namespaceSchema.nullable()) })),
  backends: z.array(backendSchema),
  readProbes: z.array(readProbeSchema),
});

export type Snapshot = z.infer<typeof snapshotSchema>;

export function unreachableSnapshot(cluster: Cluster, unreachable: Unreachable, now: Date): Snapshot {
  const unread: Unread = { status: 'failed', request: 'reach the cluster', error: unreachable.error };
  return {
    schemaVersion: SNAPSHOT_VERSION,
    cluster,
    collectedAt: now.toISOString(),
    unreachable,
    mutating: unread,
    validating: unread,
    crds: unread,
    namespaces: [],
    backends: [],
    readProbes: [],
  };
}

/** The sources that the standard role grants but that could not be read, each once. */
export function unreadSources(snapshot: Snapshot): Unread[] {
  const sources: Source<unknown>[] = [
    snapshot.mutating,
    snapshot.validating,
    snapshot.crds,
    ...snapshot.namespaces.map(({ namespace }) => namespace),
    ...snapshot.backends.flatMap((backend) => [
      backend.service,
      backend.endpointSlices,
      backend.pods,
      backend.workloads,
      backend.lookalikes,
    ]),
  ];
  const unread = sources.filter((source) => source.status !== 'read');
  return [...new Map(unread.map((source) => [source.request, source])).values()];
}
