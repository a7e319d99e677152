import { unique } from '../../lists.ts';
import type { Resource } from '../../model/finding.ts';
import { sh } from '../../model/shell.ts';
import { servedVersions } from '../../model/snapshot/crd.ts';
import type { ServiceReference } from '../../model/snapshot/webhook.ts';
import { installerOf } from './installer.ts';
import { COPIED_CA, wordCommand, type Edit } from './remedy.ts';
import type { AdmissionTarget, Target } from './target.ts';

type Patch = Extract<Edit, { verb: 'patch' }>;

/** The part of an edit that follows from its object. */
export function editOf({
  resource,
  metadata,
}: Pick<Target, 'resource' | 'metadata'>): Pick<Edit, 'object' | 'undoneBy'> {
  return { object: resource, undoneBy: installerOf(metadata) };
}

export function patchService(target: Target, service: Partial<ServiceReference>): Edit {
  return patchClientConfig(target, { service });
}

function patchClientConfig(target: Target, clientConfig: object): Patch {
  if (target.type !== 'conversion') return patchWebhook(target, { clientConfig });
  const patch = { spec: { conversion: { webhook: { clientConfig } } } };
  return { ...editOf(target), verb: 'patch', type: 'merge', patch };
}

/** A strategic merge finds the webhook by name, so the patch survives a reordered list. */
export function patchWebhook(target: AdmissionTarget, fields: object): Patch {
  const patch = { webhooks: [{ name: target.webhook.name, ...fields }] };
  return { ...editOf(target), verb: 'patch', type: 'strategic', patch };
}

/** A selector is replaced as a whole, so the patch repeats what it has already. */
export function excludeNamespaces(target: AdmissionTarget, namespaces: string[]): Edit {
  const { matchLabels, matchExpressions } = target.webhook.namespaceSelector;
  const exclusion = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: unique(namespaces) };
  return patchWebhook(target, {
    namespaceSelector: { matchLabels, matchExpressions: [...matchExpressions, exclusion] },
  });
}

/** For advice that offers a deletion as one choice. */
export function deleteCommand(object: Resource): string {
  return wordCommand({ verb: 'delete', object, undoneBy: undefined });
}

/** Copies the other target's caBundle as it is when the command runs. */
export function copyCaBundle(from: Target, to: Target): Edit {
  const path =
    from.type === 'conversion' ? '.spec.conversion.webhook' : `.webhooks[?(@.name=="${from.webhook.name}")]`;
  const caFrom = { object: from.resource, jsonPath: `${path}.clientConfig.caBundle` };
  return { ...patchClientConfig(to, { caBundle: COPIED_CA }), caFrom };
}

export function verifyCommand(target: Target): string {
  if (target.type !== 'conversion') return 'eks-webhook-auditor audit --probe-admission';
  const { names, group } = target.crd.spec;
  return servedVersions(target.crd)
    .map((version) => sh`kubectl get ${`${names.plural}.${version}.${group}`} -A`)
    .join(' && ');
}
