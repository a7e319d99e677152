import type { Backend } from '../../snapshot/backend.ts';
import { conversionWebhook, type Crd } from '../../snapshot/crd.ts';
import type { Metadata } from '../../snapshot/metadata.ts';
import type { ReadProbe } from '../../snapshot/probe.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { need } from '../../snapshot/source.ts';
import type {
  ClientConfig,
  ServiceReference,
  Webhook,
  WebhookConfiguration,
} from '../../snapshot/webhook.ts';
import type { Resource } from '../finding.ts';

interface Callable {
  resource: Resource;
  metadata: Metadata;
  clientConfig: ClientConfig;
  /** Where `clientConfig` stands in the resource. */
  field: string;
}

export interface AdmissionTarget extends Callable {
  type: 'mutating' | 'validating';
  configuration: WebhookConfiguration;
  webhook: Webhook;
}

export interface ConversionTarget extends Callable {
  type: 'conversion';
  crd: Crd;
  probe: ReadProbe | undefined;
}

/** Anything that the API server calls, so that "can it be called?" is written once. */
export type Target = AdmissionTarget | ConversionTarget;

export function admissionTargets(snapshot: Snapshot, type: AdmissionTarget['type']): AdmissionTarget[] {
  return need(snapshot[type]).flatMap((configuration) =>
    configuration.webhooks.map((webhook) => ({
      type,
      resource: configurationResource(type, configuration.metadata.name),
      metadata: configuration.metadata,
      configuration,
      webhook,
      clientConfig: webhook.clientConfig,
      field: `webhooks[${webhook.name}].clientConfig`,
    })),
  );
}

export function conversionTargets(snapshot: Snapshot): ConversionTarget[] {
  return need(snapshot.crds).flatMap((crd): ConversionTarget[] => {
    const clientConfig = conversionWebhook(crd);
    if (!clientConfig) return [];
    const { metadata } = crd;
    const probe = snapshot.readProbes.find((candidate) => candidate.crd === metadata.name);
    const field = 'spec.conversion.webhook.clientConfig';
    return [{ type: 'conversion', resource: crdResource(crd), metadata, crd, probe, clientConfig, field }];
  });
}

/** The other targets that call the same Service and port, as far as they could be listed. */
export function siblingsOf(target: Target, snapshot: Snapshot): Target[] {
  const own = target.clientConfig.service;
  return listedTargets(snapshot).filter(
    ({ clientConfig: { service }, resource }) =>
      own &&
      service &&
      fullName(service) === fullName(own) &&
      service.port === own.port &&
      !isSameResource(resource, target.resource),
  );
}

/** Webhooks of the same name in other configurations. The API server counts them as one. */
export function namesakesOf(target: Target, snapshot: Snapshot): AdmissionTarget[] {
  if (target.type === 'conversion') return [];
  return admissionTargets(snapshot, target.type).filter(
    ({ webhook, resource }) =>
      webhook.name === target.webhook.name && !isSameResource(resource, target.resource),
  );
}

function listedTargets(snapshot: Snapshot): Target[] {
  return [
    ...(snapshot.mutating.status === 'read' ? admissionTargets(snapshot, 'mutating') : []),
    ...(snapshot.validating.status === 'read' ? admissionTargets(snapshot, 'validating') : []),
    ...(snapshot.crds.status === 'read' ? conversionTargets(snapshot) : []),
  ];
}

function isSameResource(a: Resource, b: Resource): boolean {
  return a.kind === b.kind && a.name === b.name;
}

export function configurationResource(type: AdmissionTarget['type'], name: string): Resource {
  return {
    kind: type === 'mutating' ? 'MutatingWebhookConfiguration' : 'ValidatingWebhookConfiguration',
    name,
  };
}

export function crdResource(crd: Crd): Resource {
  return { kind: 'CustomResourceDefinition', name: crd.metadata.name };
}

export function backendOf(
  snapshot: Snapshot,
  { namespace, name }: Pick<ServiceReference, 'namespace' | 'name'>,
): Backend {
  const backend = snapshot.backends.find(
    (candidate) => candidate.namespace === namespace && candidate.name === name,
  );
  if (!backend) throw new Error(`the snapshot has no record of Service ${namespace}/${name}`);
  return backend;
}

export function fullName({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

/** EKS runs its own webhooks beside the API server, where nothing can be checked or changed. */
export function isControlPlaneLocal({ clientConfig: { url } }: Target): boolean {
  return url !== undefined && /^https:\/\/(localhost|127(\.\d+){3}|\[::1\])(:\d+)?(\/|$)/.test(url);
}
