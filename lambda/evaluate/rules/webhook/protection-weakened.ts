import { groupBy, type NonEmpty } from '../../../lists.ts';
import { lookupBy } from '../../../memoize.ts';
import { isAtLeast, type Finding, type Resource } from '../../../model/finding.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import { operatorOfConfiguration } from '../../../products/operators.ts';
import { inWords } from '../../../text.ts';
import { patchWebhook } from '../../analysis/commands.ts';
import { scopeOf } from '../../analysis/consequence.ts';
import { findingId } from '../../analysis/finding-id.ts';
import { keepTheChange } from '../../analysis/installer.ts';
import type { Problem, RuleText } from '../../analysis/rule.ts';
import { admissionTargets, type AdmissionTarget } from '../../analysis/target.ts';
import { caExpiring } from '../target/ca-expiring.ts';
import { gatesItself } from './gates-itself.ts';
import { gatesSystem } from './gates-system.ts';
import { leaked } from './leaked.ts';
import { singleReplica } from './single-replica.ts';
import { slow } from './slow.ts';
import { stallsElection } from './stalls-election.ts';
import { willLeak } from './will-leak.ts';

export const protectionWeakened: RuleText = {
  id: 'webhook-protection-weakened',
  title: 'A protection was weakened',
  severity: 'high',
  description:
    'Since the last run a webhook went from Fail to Ignore, or a working validating configuration was removed and nothing took ' +
    'its place. This is a change and not a state, so it is told once and never resolves. Only scheduled runs see it.',
};

/** A webhook with one of these findings still works. */
const RISKS = new Set(
  [caExpiring, gatesItself, gatesSystem, singleReplica, slow, stallsElection, willLeak].map(
    ({ id }) => `webhook-${id}`,
  ),
);

const byResourceName = lookupBy(({ resource }: Finding) => resource.name);

/** `findingsBefore` are those of the earlier snapshot: removing a broken webhook weakens nothing. */
export function weakenedProtections(before: Snapshot, after: Snapshot, findingsBefore: Finding[]): Finding[] {
  return (['mutating', 'validating'] as const).flatMap((type) => {
    if (before[type].status !== 'read' || after[type].status !== 'read') return [];
    const earlier = admissionTargets(before, type).filter(({ webhook }) => webhook.rules.length > 0);
    const current = admissionTargets(after, type);
    const keyOf = ({ resource, webhook }: AdmissionTarget): string => `${resource.name} ${webhook.name}`;
    const wasClosed = new Set(earlier.filter(({ webhook }) => webhook.failurePolicy === 'Fail').map(keyOf));
    const opened = current.filter(
      (target) => target.webhook.failurePolicy === 'Ignore' && wasClosed.has(keyOf(target)),
    );

    const configurations = new Set(current.map(({ resource }) => resource.name));
    const webhooks = new Set(current.map(({ webhook }) => webhook.name));
    const removed = earlier.filter(
      ({ resource, webhook }) =>
        type === 'validating' &&
        // A policy engine adds and removes single webhooks as its policies change, and a new release may rename a configuration.
        !configurations.has(resource.name) &&
        !webhooks.has(webhook.name) &&
        !operatorOfConfiguration(resource.name) &&
        !byResourceName(findingsBefore, resource.name).some((finding) => showsBroken(finding, resource)),
    );
    const byConfiguration = (targets: AdmissionTarget[]): NonEmpty<AdmissionTarget>[] =>
      groupBy(targets, ({ resource }) => resource.name);
    return [
      ...byConfiguration(opened).map((targets) =>
        asFinding(after, targets[0].resource, nowFailsOpen(targets)),
      ),
      ...byConfiguration(removed).map((targets) =>
        asFinding(after, targets[0].resource, wasRemoved(targets)),
      ),
    ];
  });
}

/** Deleting a leaked configuration is the auditor's own advice, whatever the severity. */
function showsBroken({ rule, severity, resource }: Finding, { kind, name }: Resource): boolean {
  if (resource.kind !== kind || resource.name !== name) return false;
  return rule === `webhook-${leaked.id}` || (!RISKS.has(rule) && isAtLeast(severity, 'medium'));
}

function asFinding({ cluster }: Snapshot, resource: Resource, problem: Problem): Finding {
  const rule = protectionWeakened.id;
  return { id: findingId(cluster.id, rule, resource), rule, audit: 'webhook', resource, ...problem };
}

function nowFailsOpen(targets: NonEmpty<AdmissionTarget>): Problem {
  const [{ webhook, metadata }] = targets;
  return {
    severity: 'high',
    summary: `${inWords(targets.map((target) => target.webhook.name))} went from Fail to Ignore.`,
    cause: "A webhook's failurePolicy was changed from Fail to Ignore.",
    impact: `Whenever it cannot be called, requests to ${scopeOf(webhook)} now go through without it.`,
    evidence: targets.map((target) => ({
      field: `webhooks[${target.webhook.name}].failurePolicy`,
      value: 'Ignore, was Fail',
    })),
    fix: {
      commands: [],
      advice: `If that was not meant to last, and the webhook works: ${targets.map((target) => patchWebhook(target, { failurePolicy: 'Fail' })).join(' && ')}`,
      verify: 'eks-webhook-auditor audit --probe-admission',
      lasting: keepTheChange(metadata),
    },
  };
}

function wasRemoved(targets: NonEmpty<AdmissionTarget>): Problem {
  const [{ webhook, resource }] = targets;
  return {
    severity: 'high',
    summary: `${resource.name} was removed.`,
    cause: 'A working validating webhook configuration was removed, and nothing has taken its place.',
    impact: `Requests to ${scopeOf(webhook)} are no longer checked by it.`,
    evidence: [
      { field: 'webhooks that are gone', value: targets.map((target) => target.webhook.name).join(', ') },
    ],
    fix: {
      commands: [],
      advice: "If that was not meant, apply it again. The cluster's audit log says who deleted it.",
      verify: 'kubectl get validatingwebhookconfigurations',
      lasting: 'Limit who may delete webhook configurations.',
    },
  };
}
