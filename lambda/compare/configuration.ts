import * as z from 'zod';
import { admissionTargets, crdResource, type AdmissionTarget } from '../evaluate/analysis/target.ts';
import { resourceSchema, type Resource } from '../model/finding.ts';
import { conversionWebhook, storageVersion, type Crd } from '../model/snapshot/crd.ts';
import type { Snapshot } from '../model/snapshot/snapshot.ts';
import { ifRead } from '../model/snapshot/source.ts';
import type { ClientConfig } from '../model/snapshot/webhook.ts';
import { inWords } from '../text.ts';
import { operationsOf, scopeDifference } from './webhook-scope.ts';

/** A change that is no fault in itself. A new caBundle is not one: CAs rotate. */
export const configurationChangeSchema = z.object({
  cluster: z.string(),
  resource: resourceSchema,
  webhook: z.string().optional(),
  change: z.enum([
    'webhook-added',
    'webhook-removed',
    'failure-policy',
    'scope-widened',
    'scope-narrowed',
    'webhook-target',
    'conversion-target',
    'storage-version',
  ]),
  detail: z.string(),
});

export type ConfigurationChange = z.infer<typeof configurationChangeSchema>;
type Change = Omit<ConfigurationChange, 'cluster'>;

/** Compares only the lists that were read both times. */
export function configurationChanges(before: Snapshot, after: Snapshot): ConfigurationChange[] {
  const changes = [
    ...(['mutating', 'validating'] as const).flatMap((type) =>
      before[type].status === 'read' && after[type].status === 'read'
        ? webhookChanges(admissionTargets(before, type), admissionTargets(after, type))
        : [],
    ),
    ...crdChanges(ifRead(before.crds) ?? [], ifRead(after.crds) ?? []),
  ];
  return changes.map((change) => ({ cluster: after.cluster.id, ...change }));
}

function webhookChanges(before: AdmissionTarget[], after: AdmissionTarget[]): Change[] {
  const keyOf = ({ resource, webhook }: AdmissionTarget): string => `${resource.name} ${webhook.name}`;
  const earlier = new Map(before.map((target) => [keyOf(target), target.webhook]));
  const remaining = new Set(after.map(keyOf));
  const about = (
    { resource, webhook }: AdmissionTarget,
    change: Change['change'],
    detail: string,
  ): Change => ({ resource, webhook: webhook.name, change, detail });
  const whole = ({ webhook }: AdmissionTarget): string =>
    `failurePolicy ${webhook.failurePolicy}; ${inWords(operationsOf(webhook)) || 'no rules'}`;

  return [
    ...before
      .filter((target) => !remaining.has(keyOf(target)))
      .map((target) => about(target, 'webhook-removed', whole(target))),
    ...after.flatMap((target) => {
      const was = earlier.get(keyOf(target));
      if (!was) return about(target, 'webhook-added', whole(target));
      const { webhook } = target;
      const details: [Change['change'], string][] = [
        ['failure-policy', fromTo(was.failurePolicy, webhook.failurePolicy)],
        ['webhook-target', fromTo(addressOf(was.clientConfig), addressOf(webhook.clientConfig))],
        ['scope-widened', scopeDifference(webhook, was, 'now matches', 'no longer requires')],
        ['scope-narrowed', scopeDifference(was, webhook, 'no longer matches', 'now requires')],
      ];
      return details
        .filter(([, detail]) => detail !== '')
        .map(([change, detail]) => about(target, change, detail));
    }),
  ];
}

function crdChanges(before: Crd[], after: Crd[]): Change[] {
  const earlier = new Map(before.map((crd) => [crd.metadata.name, crd]));
  return after.flatMap((crd) => {
    const was = earlier.get(crd.metadata.name);
    if (!was) return [];
    const resource: Resource = crdResource(crd);
    const changes: Change[] = [
      {
        resource,
        change: 'conversion-target',
        detail: fromTo(addressOf(conversionWebhook(was)), addressOf(conversionWebhook(crd))),
      },
      { resource, change: 'storage-version', detail: fromTo(storageVersion(was), storageVersion(crd)) },
    ];
    return changes.filter(({ detail }) => detail !== '');
  });
}

function fromTo(from: string, to: string): string {
  return from === to ? '' : `from ${from} to ${to}`;
}

function addressOf(clientConfig: ClientConfig | undefined): string {
  const { service, url = 'none' } = clientConfig ?? {};
  return service ? `Service ${service.namespace}/${service.name}:${service.port}${service.path ?? ''}` : url;
}
