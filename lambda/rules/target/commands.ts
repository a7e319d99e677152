import { servedVersions } from '../../snapshot/crd.ts';
import type { ServiceReference } from '../../snapshot/webhook.ts';
import type { Resource } from '../finding.ts';
import { sh } from '../shell.ts';
import type { Target } from './target.ts';

/** `kind/name` is one word, so no name can pass for a flag. */
export function kubectlName({ kind, name }: Resource): string {
  return `${kind === 'CustomResourceDefinition' ? 'crd' : kind.toLowerCase()}/${name}`;
}

export function patchService(target: Target, service: Partial<ServiceReference>): string {
  const name = kubectlName(target.resource);
  if (target.type === 'conversion') {
    const patch = { spec: { conversion: { webhook: { clientConfig: { service } } } } };
    return sh`kubectl patch ${name} --type=merge -p ${JSON.stringify(patch)}`;
  }
  // A strategic merge finds the webhook by name, so the patch survives a reordered list.
  const patch = { webhooks: [{ name: target.webhook.name, clientConfig: { service } }] };
  return sh`kubectl patch ${name} -p ${JSON.stringify(patch)}`;
}

export function verifyCommand(target: Target): string {
  if (target.type !== 'conversion') return 'eks-webhook-auditor audit';
  const { names, group } = target.crd.spec;
  return servedVersions(target.crd)
    .map((version) => sh`kubectl get ${`${names.plural}.${version}.${group}`} -A`)
    .join(' && ');
}
