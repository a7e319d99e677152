import * as z from 'zod';
import { unique } from '../lists.ts';
import { resourceSchema, type Resource } from '../rules/finding.ts';
import { calleeOf } from '../rules/target/ca-bundle.ts';
import { admissionTargets, crdResource, type AdmissionTarget } from '../rules/target/target.ts';
import { conversionWebhook, storageVersion, type Crd } from '../snapshot/crd.ts';
import type { LabelSelector } from '../snapshot/metadata.ts';
import type { Snapshot } from '../snapshot/snapshot.ts';
import { ifRead } from '../snapshot/source.ts';
import type { ClientConfig, Webhook } from '../snapshot/webhook.ts';
import { inWords } from '../text.ts';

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
  if (!clientConfig) return 'none';
  const { service } = clientConfig;
  return calleeOf({ clientConfig }) + (service ? `:${service.port}${service.path ?? ''}` : '');
}

/** What `wider` matches that `narrower` does not. Order, and entries under a wildcard, make no difference. */
function scopeDifference(wider: Webhook, narrower: Webhook, matches: string, requires: string): string {
  const covered = operationsOf(narrower).map((operation) => operation.split(' '));
  const operations = operationsOf(wider).filter(
    (operation) =>
      !covered.some((other) => operation.split(' ').every((word, index) => covers(other[index], word))),
  );
  const conditions = conditionsOf(narrower).filter((condition) => !conditionsOf(wider).includes(condition));
  return [
    operations.length > 0 ? `${matches} ${inWords(operations, 8)}` : '',
    conditions.length > 0 ? `${requires} ${inWords(conditions, 8)}` : '',
  ]
    .filter(Boolean)
    .join('; ');
}

function covers(pattern: string | undefined, word: string): boolean {
  return pattern === word || pattern === '*/*' || (pattern === '*' && !word.includes('/'));
}

/** As in "CREATE apps deployments". */
function operationsOf({ rules }: Webhook): string[] {
  return unique(
    rules.flatMap(({ operations, apiGroups, resources }) =>
      operations.flatMap((operation) =>
        apiGroups.flatMap((group) =>
          resources.map((resource) => `${operation} ${group || 'core'} ${resource}`),
        ),
      ),
    ),
  );
}

/** Each thing that a request must satisfy to be matched. */
function conditionsOf({ namespaceSelector, objectSelector, matchConditions }: Webhook): string[] {
  const of = (subject: string, { matchLabels, matchExpressions }: LabelSelector): string[] => [
    ...Object.entries(matchLabels).map(([key, value]) => `${subject} ${key} In ${value}`),
    ...matchExpressions.flatMap(({ key, operator, values }) =>
      // Each excluded value is a condition of its own, so that adding one is only a narrowing.
      operator === 'NotIn'
        ? values.map((value) => `${subject} ${key} NotIn ${value}`)
        : `${subject} ${key} ${operator} ${values.toSorted().join(',')}`.trim(),
    ),
  ];
  return [
    ...of('namespace', namespaceSelector),
    ...of('object', objectSelector),
    ...matchConditions.map(({ expression }) => expression),
  ];
}
