import type { Resource } from '../../lambda/rules/finding.ts';
import { installerOf, whyNotPruned } from '../../lambda/rules/installer.ts';
import { operatorOfConfiguration } from '../../lambda/rules/operator/operators.ts';
import { chartRelease } from '../../lambda/rules/release.ts';
import { configurationResource, fullName } from '../../lambda/rules/target/target.ts';
import type { Metadata } from '../../lambda/snapshot/metadata.ts';
import type { Snapshot } from '../../lambda/snapshot/snapshot.ts';
import { ifRead } from '../../lambda/snapshot/source.ts';
import type { WebhookConfiguration } from '../../lambda/snapshot/webhook.ts';
import type { Manifests } from './manifests.ts';

const INSTANCE = 'app.kubernetes.io/instance';
const APP_NAME = 'app.kubernetes.io/name';

export interface Fate {
  fate: 'pruned' | 'leaks';
  why: string;
}

/** A live configuration of this release that the manifests no longer contain. */
export interface Leftover extends Fate {
  resource: Resource;
}

export function leftoversOf(live: Snapshot, manifests: Manifests): Leftover[] {
  return (['mutating', 'validating'] as const).flatMap((type) =>
    (ifRead(live[type]) ?? [])
      .filter(({ metadata }) => !manifests[type].some((kept) => kept.metadata.name === metadata.name))
      .filter((configuration) => cameWithThisRelease(configuration, manifests))
      .map(({ metadata }) => ({ resource: configurationResource(type, metadata.name), ...fateOf(metadata) })),
  );
}

function cameWithThisRelease({ metadata, webhooks }: WebhookConfiguration, manifests: Manifests): boolean {
  const operator = operatorOfConfiguration(metadata.name)?.operator;
  const isController = ({ metadata: own }: { metadata: Metadata }): boolean =>
    [own.name, own.labels[APP_NAME], chartRelease(own)?.chart].includes(operator?.appName ?? '');
  if (operator && manifests.workloads.some(isController)) return true;
  // What a controller registers at run time was never in any manifest.
  const wasApplied =
    installerOf(metadata) !== undefined ||
    metadata.managedFields.some(({ manager }) => manager?.startsWith('kubectl'));
  if (!wasApplied || manifests.workloads.length === 0) return false;
  if (releaseNameOf(metadata) !== undefined) return isOfThisRelease(metadata, manifests);
  const services = manifests.services.map((service) => fullName(service.metadata));
  return webhooks.some(({ clientConfig: { service } }) => service && services.includes(fullName(service)));
}

/** Only manifests with a workload are a whole release: a chart of CRDs alone drops nothing by leaving it out. */
export function isOfThisRelease(metadata: Metadata, { workloads }: Manifests): boolean {
  const release = releaseNameOf(metadata);
  const namespace = metadata.annotations['meta.helm.sh/release-namespace'] ?? metadata.namespace;
  return workloads.some(
    ({ metadata: own }) =>
      release !== undefined &&
      own.labels[INSTANCE] === release &&
      (namespace ?? own.namespace) === own.namespace,
  );
}

function releaseNameOf({ labels, annotations }: Metadata): string | undefined {
  return annotations['meta.helm.sh/release-name'] ?? labels[INSTANCE];
}

/** What its installer does with an object that has left the manifests. */
export function fateOf(metadata: Metadata): Fate {
  const { labels, annotations, ownerReferences } = metadata;
  const installer = installerOf(metadata);
  // Argo CD renders Helm's labels too. Only Helm itself writes this annotation.
  const isHelms = installer?.runsHelm === true && annotations['meta.helm.sh/release-name'] !== undefined;
  const fluxPrune = 'kustomize.toolkit.fluxcd.io/prune';
  const isKept =
    annotations['helm.sh/resource-policy'] === 'keep' ||
    annotations['helm.sh/hook'] !== undefined ||
    /Prune=false/.test(annotations['argocd.argoproj.io/sync-options'] ?? '') ||
    (annotations[fluxPrune] ?? labels[fluxPrune]) === 'disabled' ||
    (ownerReferences.length > 0 && !isHelms);
  if (!installer || isKept) return { fate: 'leaks', why: whyNotPruned(metadata) };
  return {
    fate: 'pruned',
    why: `It is removed by ${installer.description}${isHelms ? '' : ', provided that pruning is switched on'}.`,
  };
}
