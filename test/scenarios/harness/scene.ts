import assert from 'node:assert/strict';
import type { Resource } from '../../../lambda/model/finding.ts';
import { crdSchema } from '../../../lambda/model/snapshot/crd.ts';
import { customResourceRole } from '../../../lambda/products/rbac.ts';
import {
  crd,
  customResource,
  installOperator,
  mutatingConfiguration,
  namespace,
  validatingConfiguration,
  type ClientConfig,
  type Cluster,
  type CrdOptions,
  type OperatorOptions,
} from '../../lab/index.ts';
import { waitForGrant } from './auditor.ts';

export type Scene = ReturnType<typeof createScene>;

interface WebhookOptions {
  type?: 'validating' | 'mutating';
  key?: string;
  metadata?: object;
  /** Any other field of a webhook. */
  [field: string]: unknown;
}

export interface StagedCrdOptions extends Partial<CrdOptions> {
  key?: string;
  /** As `name` or `namespace/name`. They are written in the storage version. */
  objects?: string[];
  /** Whether the auditor may read the objects. */
  granted?: boolean;
}

/** One scenario's part of a shared cluster. Every name in it starts from `id`. */
export function createScene(cluster: Cluster, id: string) {
  const operators: Awaited<ReturnType<typeof installOperator>>[] = [];
  /** Whatever may answer this scene's webhooks. */
  const servers: { requests: { request: { name?: string } }[] }[] = [];
  const resources = new Map<string, Resource>();
  const configurations = new Map<string, ReturnType<typeof validatingConfiguration>>();
  const crds = new Map<string, { definition: ReturnType<typeof crd>; objects: string[] }>();

  /** Makes the findings on a resource count as this scenario's. */
  function own(key: string, { kind, metadata }: { kind: string; metadata: { name: string } }) {
    assert(!resources.has(key), `${key} is staged twice`);
    resources.set(key, { kind, name: metadata.name });
  }

  /** Two replicas by default, as one is a finding. */
  async function operator(options: Partial<OperatorOptions> = {}) {
    // The EndpointSlice controller skips a pod whose node does not exist.
    const { nodeName }: { nodeName?: string } = options.podSpec ?? {};
    if (nodeName) await cluster.apply({ apiVersion: 'v1', kind: 'Node', metadata: { name: nodeName } });
    const installed = await installOperator(cluster, { name: id, pods: ['ready', 'ready'], ...options });
    operators.push(installed);
    servers.push(installed.server);
    return installed;
  }

  /** It intercepts only the ConfigMaps that carry its name as a label, which needs no CRD. */
  async function webhook(clientConfig: ClientConfig, options: WebhookOptions = {}) {
    const { type = 'validating', key = type, metadata, ...fields } = options;
    const name = `${id}-${key}`;
    const configure = type === 'mutating' ? mutatingConfiguration : validatingConfiguration;
    const rules = [
      { apiGroups: [''], apiVersions: ['v1'], resources: ['configmaps'], operations: ['CREATE'] },
    ];
    const objectSelector = { matchLabels: { webhook: name } };
    const configuration = configure(name, { clientConfig, rules, objectSelector, ...fields }, metadata);
    own(key, configuration);
    configurations.set(key, configuration);
    await cluster.apply(configuration);
    return configuration;
  }

  /** By default it serves v1 and v2, stores v1, and has one object that the auditor may read. */
  async function customResources(options: StagedCrdOptions = {}) {
    const { key = 'crd', objects = ['sample'], granted = true, ...fields } = options;
    const definition = crd({ group: `${key}.${id}.lab.test`, versions: ['v1', 'v2'], ...fields });
    own(key, definition);
    crds.set(key, { definition, objects });
    await cluster.apply(definition);
    if (granted) {
      await cluster.apply(customResourceRole(crdSchema.parse(definition)));
      await waitForGrant(cluster, definition.spec.group, definition.spec.names.plural);
    }
    await Promise.all(
      objects.map(async (object) => {
        const [name, home] = object.split('/').reverse();
        if (home) await cluster.apply(namespace(home));
        await cluster.apply(customResource(definition, { name, metadata: { namespace: home } }));
      }),
    );
    return definition;
  }

  function staged<Value>(all: Map<string, Value>, key: string) {
    const value = all.get(key);
    assert(value, `nothing was staged as ${key}`);
    return value;
  }

  return {
    cluster,
    id,
    /** The name that the default operator's certificate must have. */
    dnsName: `${id}.${id}.svc`,
    operators,
    servers,
    resources,
    own,
    operator,
    webhook,
    crd: customResources,
    webhookKeys: () => [...configurations.keys()],
    stagedWebhook: (key: string) => staged(configurations, key),
    stagedCrd: (key: string) => staged(crds, key),
  };
}
