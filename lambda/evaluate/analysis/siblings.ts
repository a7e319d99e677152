import { groupBy } from '../../lists.ts';
import { lookupBy, memoize } from '../../memoize.ts';
import { fullName } from '../../model/snapshot/metadata.ts';
import type { Snapshot } from '../../model/snapshot/snapshot.ts';
import { admissionTargets, listedTargets, type AdmissionTarget, type Target } from './target.ts';

// Comparing each target with every other would be quadratic, and a provider can put a thousand CRDs on one Service.
const MOST_BUNDLES = 4;
const MOST_PER_BUNDLE = 24;

const byAddress = lookupBy(addressOf);
const byWebhookName = lookupBy(({ webhook }: AdmissionTarget) => webhook.name);

/** The other targets that call the same Service and port, as far as they could be listed. */
export function siblingsOf(target: Target, snapshot: Snapshot): Target[] {
  if (!target.clientConfig.service) return [];
  return othersAmong(byAddress(listedTargets(snapshot), addressOf(target)), target);
}

/** Webhooks of the same name in other configurations. The API server counts them as one. */
export function sameNamedAs(target: Target, snapshot: Snapshot): AdmissionTarget[] {
  if (target.type === 'conversion') return [];
  return othersAmong(
    byWebhookName(admissionTargets(snapshot, target.type), target.webhook.name),
    target,
  ).filter((other) => other.type !== 'conversion');
}

function addressOf({ clientConfig: { service } }: Target): string {
  return service ? `${fullName(service)}:${service.port}` : '';
}

function othersAmong(targets: readonly Target[], { resource: own }: Target): Target[] {
  return sampleOf(targets).filter(({ resource }) => resource.name !== own.name || resource.kind !== own.kind);
}

/** Keeps the most used CAs, and for each as many different resources as it can. */
const sampleOf = memoize((targets: readonly Target[]): readonly Target[] => {
  if (targets.length <= MOST_PER_BUNDLE) return targets;
  return groupBy(targets, ({ clientConfig }) => clientConfig.caBundle ?? '')
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_BUNDLES)
    .flatMap((same) =>
      groupBy(same, ({ resource }) => `${resource.kind}/${resource.name}`)
        .flatMap((ofOneResource) => ofOneResource.map((target, rank) => ({ target, rank })))
        .sort((a, b) => a.rank - b.rank)
        .slice(0, MOST_PER_BUNDLE)
        .map(({ target }) => target),
    );
});
