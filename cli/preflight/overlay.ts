import { calledServices } from '../../lambda/cluster/called-services.ts';
import { unique } from '../../lambda/lists.ts';
import { configurationResource, fullName } from '../../lambda/rules/target/target.ts';
import { conversionWebhook, storageVersion, type Crd } from '../../lambda/snapshot/crd.ts';
import type { Metadata } from '../../lambda/snapshot/metadata.ts';
import type { ReadProbe } from '../../lambda/snapshot/probe.ts';
import type { Snapshot } from '../../lambda/snapshot/snapshot.ts';
import { ifRead, read, type Source } from '../../lambda/snapshot/source.ts';
import type { ClientConfig, WebhookConfiguration } from '../../lambda/snapshot/webhook.ts';
import { versionsStillStored } from '../../lambda/rules/stored-versions/update-refused.ts';
import type { Leftover } from './leftovers.ts';
import type { Manifests } from './manifests.ts';
import { backendAfter, willBePruned } from './overlay-backend.ts';

/** The snapshot that the cluster would give once the manifests are applied and its controllers have done their part. */
export function overlay(live: Snapshot, manifests: Manifests, leftovers: Leftover[]): Snapshot {
  const configurationsAfter = (type: 'mutating' | 'validating'): Snapshot['mutating'] => {
    const isPruned = ({ metadata }: WebhookConfiguration): boolean =>
      leftovers.some(
        ({ resource, fate }) =>
          fate === 'pruned' &&
          resource.name === metadata.name &&
          resource.kind === configurationResource(type, '').kind,
      );
    return laidOver(live[type], manifests[type], configurationAfter, isPruned);
  };
  const declared = {
    mutating: configurationsAfter('mutating'),
    validating: configurationsAfter('validating'),
    crds: laidOver(live.crds, manifests.crds, crdAfter),
    apiServices: live.apiServices,
  };
  const created = [
    ...manifests.namespaces.map(({ metadata }) => metadata.name),
    ...manifests.services.flatMap(({ metadata }) => metadata.namespace ?? []),
  ];
  return {
    ...withoutCalls(live),
    ...declared,
    backends: calledServices(declared).map((wanted) => backendAfter(wanted, live, manifests)),
    controllers: laidOver(
      live.controllers,
      manifests.workloads,
      (applied) => applied,
      ({ metadata }) => willBePruned(metadata, manifests.workloads, manifests),
    ),
    namespaces: unique([...created, ...live.namespaces.map(({ name }) => name)]).map((name) =>
      namespaceAfter(name, live, manifests, created.includes(name)),
    ),
    readProbes: [
      ...withoutCalls(live).readProbes,
      ...manifests.crds
        .filter(({ metadata }) => ifRead(live.crds)?.every((crd) => crd.metadata.name !== metadata.name))
        .map(({ metadata }): ReadProbe => ({
          crd: metadata.name,
          outcome: 'no-objects',
          failures: [],
          survey: { removedVersions: [], annotations: [] },
        })),
    ],
  };
}

/** How calls went before a change says nothing of how they will go after it. */
export function withoutCalls(live: Snapshot): Snapshot {
  return {
    ...live,
    counters: read([]),
    events: read([]),
    admissionProbes: [],
    readProbes: live.readProbes.map((probe) =>
      probe.outcome === 'passed' || probe.outcome === 'broken'
        ? { ...probe, outcome: 'not-applied', failures: [] }
        : probe,
    ),
  };
}

function laidOver<Item extends { metadata: Metadata }>(
  live: Source<Item[]>,
  applied: Item[],
  merge: (applied: Item, live: Item | undefined) => Item,
  isPruned: (item: Item) => boolean = () => false,
): Source<Item[]> {
  if (live.status !== 'read') return live;
  const keyOf = ({ metadata }: Item): string => fullName(metadata);
  const merged = applied.map((item) =>
    merge(
      item,
      live.value.find((other) => keyOf(other) === keyOf(item)),
    ),
  );
  return read(unique([...merged, ...live.value.filter((item) => !isPruned(item))], keyOf));
}

/** An apply replaces labels, and leaves what others have added. */
function metadataAfter(applied: Metadata, live: Metadata | undefined): Metadata {
  return live
    ? { ...live, labels: applied.labels, annotations: { ...live.annotations, ...applied.annotations } }
    : applied;
}

function configurationAfter(
  applied: WebhookConfiguration,
  live: WebhookConfiguration | undefined,
): WebhookConfiguration {
  return {
    metadata: metadataAfter(applied.metadata, live?.metadata),
    webhooks: applied.webhooks.map((webhook) => {
      const before = live?.webhooks.find(({ name }) => name === webhook.name);
      // Some controllers write their own rules too.
      const rules = webhook.rules.length > 0 ? webhook.rules : (before?.rules ?? []);
      return { ...webhook, rules, clientConfig: withCaToCome(webhook.clientConfig) };
    }),
  };
}

function crdAfter(applied: Crd, live: Crd | undefined): Crd {
  // The API server refuses the update, so the CRD stays as it is.
  if (live && versionsStillStored(live, applied).length > 0) return live;
  const clientConfig = conversionWebhook(applied);
  return {
    metadata: metadataAfter(applied.metadata, live?.metadata),
    spec: clientConfig
      ? {
          ...applied.spec,
          conversion: { strategy: 'Webhook', webhook: { clientConfig: withCaToCome(clientConfig) } },
        }
      : applied.spec,
    status: {
      storedVersions: unique([...(live?.status.storedVersions ?? []), storageVersion(applied)]),
      conditions: [],
    },
  };
}

/** Charts ship no caBundle, or a blank one, for a controller to fill in. */
function withCaToCome(clientConfig: ClientConfig): ClientConfig {
  const isBlank =
    Buffer.from(clientConfig.caBundle ?? '', 'base64')
      .toString()
      .trim() === '';
  return isBlank ? { ...clientConfig, caBundle: undefined, caToCome: true } : clientConfig;
}

function namespaceAfter(
  name: string,
  live: Snapshot,
  manifests: Manifests,
  isCreated: boolean,
): Snapshot['namespaces'][number] {
  const applied = manifests.namespaces.find(({ metadata }) => metadata.name === name);
  const before = live.namespaces.find((entry) => entry.name === name);
  if (!applied && before && (!isCreated || ifRead(before.namespace) !== null)) return before;
  const bare = { name, labels: {}, annotations: {}, ownerReferences: [], managedFields: [] };
  const metadata = applied?.metadata ?? bare;
  // Selectors rely on the label that the API server adds, and on those that others have.
  const labels = {
    ...ifRead(before?.namespace)?.metadata.labels,
    ...metadata.labels,
    'kubernetes.io/metadata.name': name,
  };
  return { name, namespace: read({ metadata: { ...metadata, labels } }) };
}
