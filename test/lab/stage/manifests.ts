export interface ClientConfig {
  service?: { namespace: string; name: string; port?: number; path?: string };
  url?: string;
  caBundle?: string;
}

interface WebhookOptions {
  clientConfig: ClientConfig;
  /** The API group whose writes it intercepts. Give `rules` instead for anything else. */
  group?: string;
  /** Any other field of a webhook, such as `name`, `failurePolicy` or `rules`. */
  [field: string]: unknown;
}

export interface CrdOptions {
  group: string;
  kind?: string;
  plural?: string;
  scope?: 'Cluster' | 'Namespaced';
  /** Names, or objects with other fields of a version, such as `served` or `schema`. */
  versions?: (string | { name: string; [field: string]: unknown })[];
  /** Defaults to the first version. */
  storage?: string;
  /** Left out, there is no conversion webhook. */
  conversion?: ClientConfig;
  metadata?: object;
}

export const namespace = (name: string, metadata = {}) => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: { name, ...metadata },
});

function configuration(
  kind: string,
  name: string,
  webhooks: WebhookOptions | WebhookOptions[],
  metadata = {},
) {
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name, ...metadata },
    webhooks: [webhooks].flat().map(({ group, ...fields }) => ({
      // A webhook's name needs three segments, and keys its metrics.
      name: name.split('.').length >= 3 ? name : `${name}.lab.test`,
      admissionReviewVersions: ['v1'],
      sideEffects: 'None',
      failurePolicy: 'Fail',
      rules:
        group === undefined
          ? []
          : [{ apiGroups: [group], apiVersions: ['*'], resources: ['*'], operations: ['CREATE', 'UPDATE'] }],
      ...fields,
    })),
  };
}

export const validatingConfiguration = (
  name: string,
  webhooks: WebhookOptions | WebhookOptions[],
  metadata = {},
) => configuration('ValidatingWebhookConfiguration', name, webhooks, metadata);

export const mutatingConfiguration = (
  name: string,
  webhooks: WebhookOptions | WebhookOptions[],
  metadata = {},
) => configuration('MutatingWebhookConfiguration', name, webhooks, metadata);

export function crd(options: CrdOptions) {
  const {
    group,
    kind = 'Widget',
    plural = `${kind.toLowerCase()}s`,
    scope = 'Cluster',
    conversion,
  } = options;
  const versions = (options.versions ?? ['v1']).map((name) => (typeof name === 'string' ? { name } : name));
  const { storage = versions[0].name } = options;
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, ...options.metadata },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: versions.map((version) => ({
        served: true,
        storage: version.name === storage,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
        ...version,
      })),
      conversion: conversion
        ? { strategy: 'Webhook', webhook: { conversionReviewVersions: ['v1'], clientConfig: conversion } }
        : { strategy: 'None' },
    },
  };
}

/** An object of a CRD, in its storage version unless another is given. */
export function customResource(
  { spec: definition }: ReturnType<typeof crd>,
  {
    name = 'sample',
    version = definition.versions.find(({ storage }) => storage)!.name,
    metadata = {},
    spec = {},
  } = {},
) {
  return {
    apiVersion: `${definition.group}/${version}`,
    kind: definition.names.kind,
    metadata: { name, ...metadata },
    spec,
  };
}
