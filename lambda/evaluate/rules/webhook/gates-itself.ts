import { isLive } from '../../../model/snapshot/live-pod.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import { need } from '../../../model/snapshot/source.ts';
import type { Webhook } from '../../../model/snapshot/webhook.ts';
import { callPathOf, type CallPath } from '../../analysis/call-path.ts';
import { excludeNamespaces } from '../../analysis/commands.ts';
import { hedged, intercepts, type Write } from '../../analysis/intercepts.ts';
import type { AdmissionTarget } from '../../analysis/target.ts';
import type { TargetRule } from '../../target-rule.ts';
import { gatedSystemNamespaces } from './gates-system.ts';

export const gatesItself: TargetRule = {
  id: 'gates-itself',
  title: 'The webhook gates its own pods',
  severity: 'medium; low when matchConditions may exempt them',
  description:
    'A fail-closed webhook whose rules and selectors match the creation, scheduling or status of its own pods. Once all of them are down, none can be replaced.',

  check(target, { snapshot }) {
    if (target.type === 'conversion') return undefined;
    const callPath = target.webhook.failurePolicy === 'Fail' ? callPathOf(target, snapshot) : undefined;
    if (!callPath) return undefined;
    const gated = gatedOwnWrite(target.webhook, callPath, snapshot);
    if (!gated) return undefined;
    const { severity, evidence } = hedged(target.webhook);
    return {
      severity,
      summary: `Webhook ${target.webhook.name} gates its own pods.`,
      cause: `The webhook served by ${callPath.name} fails closed, and its selectors do not exclude its own pods.`,
      impact:
        'If all its pods go down together, their replacements are refused: a deadlock that only changing or deleting the webhook ends.',
      evidence: [
        {
          field: `webhooks[${target.webhook.name}]`,
          value: `failurePolicy Fail, matches ${gated.operation} ${gated.resource} in ${callPath.reference.namespace}`,
        },
        ...evidence,
      ],
      fix: {
        commands: [exemptItself(target, callPath, snapshot)],
        advice: 'This exempts everything in those namespaces, so limit who may write to them.',
        verify: 'eks-webhook-auditor audit',
      },
    };
  },
};

/** The first step on a new pod's way to ready that the webhook would refuse while it is down. */
export function gatedOwnWrite(
  webhook: Webhook,
  { reference: { namespace }, backend }: CallPath,
  snapshot: Snapshot,
): Write | undefined {
  if (webhook.failurePolicy !== 'Fail') return undefined;
  // A template says what the next pod will be like, which an old pod may not.
  const templates = need(backend.workloads).map(({ spec }) => spec.template);
  return (templates.length > 0 ? templates : need(backend.pods).filter(isLive))
    .flatMap(({ metadata: { labels } }): Write[] => [
      { operation: 'CREATE', group: '', resource: 'pods', namespace, labels },
      // The scheduler's Binding carries none of the pod's labels, so an objectSelector cannot exempt it.
      { operation: 'CREATE', group: '', resource: 'pods/binding', namespace, labels: {} },
      { operation: 'UPDATE', group: '', resource: 'pods/status', namespace, labels },
    ])
    .find((write) => intercepts(webhook, write, snapshot));
}

export function exemptItself(target: AdmissionTarget, { reference }: CallPath, snapshot: Snapshot): string {
  return excludeNamespaces(target, [reference.namespace, ...gatedSystemNamespaces(target.webhook, snapshot)]);
}
