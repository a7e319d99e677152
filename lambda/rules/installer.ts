import type { Metadata } from '../snapshot/metadata.ts';

export interface Installer {
  tool: 'Argo CD' | 'Flux' | 'Helm';
  /** As in "Helm release karpenter/karpenter". */
  description: string;
}

/** GitOps tools come first: what they render from a chart carries Helm's labels too. */
export function installerOf({ labels, annotations, managedFields }: Metadata): Installer | undefined {
  const application =
    annotations['argocd.argoproj.io/tracking-id']?.split(':')[0] ?? labels['argocd.argoproj.io/instance'];
  if (application !== undefined || managedFields.some(({ manager }) => manager?.startsWith('argocd'))) {
    const name = application ?? labels['app.kubernetes.io/instance'];
    return { tool: 'Argo CD', description: name === undefined ? 'Argo CD' : `Argo CD application ${name}` };
  }
  for (const [group, kind] of [
    ['kustomize', 'Kustomization'],
    ['helm', 'HelmRelease'],
  ] as const) {
    const name = labels[`${group}.toolkit.fluxcd.io/name`];
    if (name !== undefined) return { tool: 'Flux', description: `Flux ${kind} ${name}` };
  }
  const release = annotations['meta.helm.sh/release-name'];
  if (release !== undefined) return { tool: 'Helm', description: `Helm release ${release}` };
  return labels['app.kubernetes.io/managed-by'] === 'Helm'
    ? { tool: 'Helm', description: 'a Helm chart' }
    : undefined;
}

/** Says where an edit must also be made, so that it is not undone. */
export function keepTheChange(metadata: Metadata): string {
  const installer = installerOf(metadata);
  if (!installer) return 'Make the same change in the manifest that this came from.';
  const undoneBy = installer.tool === 'Helm' ? 'upgrade' : 'sync';
  return `This is managed by ${installer.description}: make the same change in its source, or the next ${undoneBy} undoes it.`;
}
