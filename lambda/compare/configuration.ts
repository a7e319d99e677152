import { lookupBy } from '../memoize.ts';
import type { ConfigurationChange } from '../model/configuration-change.ts';
import type { Resource } from '../model/finding.ts';
import { configurationResource, crdResource } from '../model/resources.ts';
import { conversionWebhook, storageVersion, type Crd } from '../model/snapshot/crd.ts';
import type { Snapshot } from '../model/snapshot/snapshot.ts';
import { ifRead } from '../model/snapshot/source.ts';
import type { ClientConfig, Webhook, WebhookConfiguration } from '../model/snapshot/webhook.ts';
import { knownConfiguration, type KnownConfiguration } from '../products/lookup.ts';
import type { Catalogue } from '../products/schema.ts';
import { inWords } from '../text.ts';
import { operationsOf, scopeDifference } from './webhook-scope.ts';

type Change = Omit<ConfigurationChange, 'cluster'>;

/** Compares only the lists that were read both times. */
export function configurationChanges(
  before: Snapshot,
  after: Snapshot,
  catalogue: Catalogue,
): ConfigurationChange[] {
  const changes = [
    ...(['mutating', 'validating'] as const).flatMap((type) =>
      before[type].status === 'read' && after[type].status === 'read'
        ? webhookChanges(webhooksIn(before, type), webhooksIn(after, type)).filter(
            (change) => !isNormalDrift(change, [before[type], after[type]], catalogue),
          )
        : [],
    ),
    ...crdChanges(ifRead(before.crds) ?? [], ifRead(after.crds) ?? []),
  ];
  return changes.map((change) => ({ cluster: after.cluster.id, ...change }));
}

const DRIFT_BEHIND: Partial<Record<Change['change'], KnownConfiguration['normalDrift']>> = {
  'failure-policy': ['failurePolicy'],
  'scope-widened': ['rules', 'selectors'],
  'scope-narrowed': ['rules', 'selectors'],
  'webhook-added': ['webhooks'],
  'webhook-removed': ['webhooks'],
};

const configurationsNamed = lookupBy(({ metadata }: WebhookConfiguration) => metadata.name);

/** What an add-on does to its own configuration as it runs. The coming or going of a whole one is never that. */
function isNormalDrift(
  { resource, change }: Change,
  lists: Snapshot['mutating'][],
  catalogue: Catalogue,
): boolean {
  const both = lists.flatMap((list) => configurationsNamed(ifRead(list) ?? [], resource.name));
  const normal = both.flatMap((each) => knownConfiguration(catalogue, each)?.normalDrift ?? []);
  return both.length === lists.length && normal.some((drift) => DRIFT_BEHIND[change]?.includes(drift));
}

interface Declared {
  resource: Resource;
  webhook: Webhook;
}

function webhooksIn(snapshot: Snapshot, type: 'mutating' | 'validating'): Declared[] {
  return (ifRead(snapshot[type]) ?? []).flatMap(({ metadata, webhooks }) =>
    webhooks.map((webhook) => ({ resource: configurationResource(type, metadata.name), webhook })),
  );
}

function webhookChanges(before: Declared[], after: Declared[]): Change[] {
  const keyOf = ({ resource, webhook }: Declared): string => `${resource.name} ${webhook.name}`;
  const earlier = new Map(before.map((each) => [keyOf(each), each.webhook]));
  const remaining = new Set(after.map(keyOf));
  const about = ({ resource, webhook }: Declared, change: Change['change'], detail: string): Change => ({
    resource,
    webhook: webhook.name,
    change,
    detail,
  });
  const whole = ({ webhook }: Declared): string =>
    `failurePolicy ${webhook.failurePolicy}; ${inWords(operationsOf(webhook)) || 'no rules'}`;

  return [
    ...before
      .filter((each) => !remaining.has(keyOf(each)))
      .map((each) => about(each, 'webhook-removed', whole(each))),
    ...after.flatMap((each) => {
      const was = earlier.get(keyOf(each));
      if (!was) return about(each, 'webhook-added', whole(each));
      const { webhook } = each;
      const details: [Change['change'], string][] = [
        ['failure-policy', fromTo(was.failurePolicy, webhook.failurePolicy)],
        ['webhook-target', fromTo(addressOf(was.clientConfig), addressOf(webhook.clientConfig))],
        ['scope-widened', scopeDifference(webhook, was, 'now matches', 'no longer requires')],
        ['scope-narrowed', scopeDifference(was, webhook, 'no longer matches', 'now requires')],
      ];
      return details
        .filter(([, detail]) => detail !== '')
        .map(([change, detail]) => about(each, change, detail));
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
