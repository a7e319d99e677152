import { unique } from '../../lists.ts';
import type { Resource } from '../../model/finding.ts';
import { sh } from '../../model/shell.ts';
import { servedVersions } from '../../model/snapshot/crd.ts';
import type { ServiceReference } from '../../model/snapshot/webhook.ts';
import type { AdmissionTarget, Target } from './target.ts';

/** `kind/name` is one word, so no name can pass for a flag. */
function kubectlName({ kind, name }: Resource): string {
  return `${kind === 'CustomResourceDefinition' ? 'crd' : kind.toLowerCase()}/${name}`;
}

export function patchService(target: Target, service: Partial<ServiceReference>): string {
  return patchClientConfig(target, { service });
}

function patchClientConfig(target: Target, clientConfig: object): string {
  if (target.type !== 'conversion') return patchWebhook(target, { clientConfig });
  const patch = { spec: { conversion: { webhook: { clientConfig } } } };
  return sh`kubectl patch ${kubectlName(target.resource)} --type=merge -p ${JSON.stringify(patch)}`;
}

/** A strategic merge finds the webhook by name, so the patch survives a reordered list. */
export function patchWebhook({ resource, webhook }: AdmissionTarget, fields: object): string {
  return sh`kubectl patch ${kubectlName(resource)} -p ${JSON.stringify({ webhooks: [{ name: webhook.name, ...fields }] })}`;
}

/** A selector is replaced as a whole, so the patch repeats what it has already. */
export function excludeNamespaces(target: AdmissionTarget, namespaces: string[]): string {
  const { matchLabels, matchExpressions } = target.webhook.namespaceSelector;
  const exclusion = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: unique(namespaces) };
  return patchWebhook(target, {
    namespaceSelector: { matchLabels, matchExpressions: [...matchExpressions, exclusion] },
  });
}

export function deleteCommand(resource: Resource): string {
  return sh`kubectl delete ${kubectlName(resource)}`;
}

/** Copies the other target's caBundle as it is when the command runs. */
export function copyCaBundle(from: Target, to: Target): string {
  const path =
    from.type === 'conversion' ? '.spec.conversion.webhook' : `.webhooks[?(@.name=="${from.webhook.name}")]`;
  const source = sh`kubectl get ${kubectlName(from.resource)} -o ${`jsonpath={${path}.clientConfig.caBundle}`}`;
  return `ca=$(${source}) && ${patchClientConfig(to, { caBundle: '$ca' }).replace('$ca', () => `'"$ca"'`)}`;
}

export function verifyCommand(target: Target): string {
  if (target.type !== 'conversion') return 'eks-webhook-auditor audit --probe-admission';
  const { names, group } = target.crd.spec;
  return servedVersions(target.crd)
    .map((version) => sh`kubectl get ${`${names.plural}.${version}.${group}`} -A`)
    .join(' && ');
}
