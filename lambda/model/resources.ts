import type { Resource } from './finding.ts';
import type { Crd } from './snapshot/crd.ts';

export function configurationResource(type: 'mutating' | 'validating', name: string): Resource {
  return {
    kind: type === 'mutating' ? 'MutatingWebhookConfiguration' : 'ValidatingWebhookConfiguration',
    name,
  };
}

export function crdResource(crd: Crd): Resource {
  return { kind: 'CustomResourceDefinition', name: crd.metadata.name };
}
