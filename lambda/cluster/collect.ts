import * as z from 'zod';
import { groupBy, unique } from '../lists.ts';
import type { Cluster } from '../snapshot/cluster.ts';
import { conversionWebhook, crdSchema, needsConversion, type Crd } from '../snapshot/crd.ts';
import type { Metadata } from '../snapshot/metadata.ts';
import { SNAPSHOT_VERSION, unreachableSnapshot, type Snapshot } from '../snapshot/snapshot.ts';
import { ifRead } from '../snapshot/source.ts';
import {
  webhookConfigurationSchema,
  type ClientConfig,
  type WebhookConfiguration,
} from '../snapshot/webhook.ts';
import { readBackend, readNamespace, type WantedService } from './backends.ts';
import type { Client } from './client.ts';
import { probeReads } from './read-probe.ts';
import { attempt, get, list } from './read.ts';
import { whyUnreachable } from './unreachable.ts';

/** CRDs come with their whole schemas, so their pages are small. */
const CRD_PAGE_SIZE = 50;
const FIRST_CONTACT_TIMEOUT_MS = 10_000;

export async function listCrds(client: Client): Promise<Crd[]> {
  const path = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
  return list(client, { path, query: { limit: CRD_PAGE_SIZE } }, crdSchema);
}

/** Does all the talking to one cluster. It never throws: what could not be read is part of the result. */
export async function collect(client: Client, cluster: Cluster): Promise<Snapshot> {
  let kubernetesVersion: string;
  try {
    const request = { path: '/version', timeoutMs: FIRST_CONTACT_TIMEOUT_MS };
    kubernetesVersion = (await get(client, request, z.object({ gitVersion: z.string() }))).gitVersion;
  } catch (error) {
    return unreachableSnapshot(cluster, whyUnreachable(error), new Date());
  }

  const listConfigurations = (resource: string): Promise<Snapshot['mutating']> =>
    attempt(
      `list ${resource}`,
      list(client, { path: `/apis/admissionregistration.k8s.io/v1/${resource}` }, webhookConfigurationSchema),
    );
  const [mutating, validating, crds] = await Promise.all([
    listConfigurations('mutatingwebhookconfigurations'),
    listConfigurations('validatingwebhookconfigurations'),
    attempt('list customresourcedefinitions', listCrds(client)),
  ]);
  if (mutating.status === 'forbidden' && validating.status === 'forbidden' && crds.status === 'forbidden') {
    return unreachableSnapshot(cluster, { reason: 'forbidden', error: validating.error }, new Date());
  }

  const configurations = [...(ifRead(mutating) ?? []), ...(ifRead(validating) ?? [])];
  const converting = (ifRead(crds) ?? []).filter((crd) => conversionWebhook(crd));
  const services = calledServices(configurations, converting);
  const [namespaces, backends] = await Promise.all([
    Promise.all(
      unique(services.map(({ namespace }) => namespace)).map((name) => readNamespace(client, name)),
    ),
    Promise.all(services.map((service) => readBackend(client, service))),
  ]);
  // Last, because hung webhooks hold requests open and would starve the reads above.
  const readProbes = await Promise.all(
    converting.filter(needsConversion).map((crd) => probeReads(client, crd)),
  );

  return {
    schemaVersion: SNAPSHOT_VERSION,
    cluster,
    collectedAt: new Date().toISOString(),
    kubernetesVersion,
    mutating,
    validating,
    crds,
    namespaces,
    backends,
    readProbes,
  };
}

function calledServices(configurations: WebhookConfiguration[], crds: Crd[]): WantedService[] {
  const called = (metadata: Metadata, { service }: ClientConfig = {}): WantedService[] => {
    if (!service) return [];
    const appNames = [service.name, metadata.labels['app.kubernetes.io/name'] ?? service.name];
    return [{ namespace: service.namespace, name: service.name, appNames }];
  };
  const calls = [
    ...configurations.flatMap(({ metadata, webhooks }) =>
      webhooks.flatMap(({ clientConfig }) => called(metadata, clientConfig)),
    ),
    ...crds.flatMap((crd) => called(crd.metadata, conversionWebhook(crd))),
  ];
  return groupBy(calls, ({ namespace, name }) => `${namespace}/${name}`).map((same) => ({
    ...same[0],
    appNames: unique(same.flatMap(({ appNames }) => appNames)),
  }));
}
