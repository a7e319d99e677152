import { need } from '../../snapshot/source.ts';
import { excludeNamespaces } from '../target/commands.ts';
import { routeOf } from '../target/route.ts';
import type { TargetRule } from '../target/target-rule.ts';
import { gatedSystemNamespaces } from './gates-system.ts';
import { hedged, intercepts } from './intercepts.ts';

export const gatesItself: TargetRule = {
  id: 'gates-itself',
  title: 'The webhook gates its own pods',
  severity: 'medium; low when matchConditions may exempt them',
  description:
    'A fail-closed webhook whose rules and selectors match the creation of its own pods. Once all of them are down, none can be replaced.',

  check(target, { snapshot }) {
    if (target.type === 'conversion' || target.webhook.failurePolicy !== 'Fail') return undefined;
    const route = routeOf(target, snapshot);
    if (!route) return undefined;
    const { namespace } = route.reference;
    const ownLabels = [
      ...need(route.backend.pods),
      ...need(route.backend.workloads).map(({ spec }) => spec.template),
    ].map(({ metadata }) => metadata.labels);
    const isGated = ownLabels.some((labels) =>
      intercepts(
        target.webhook,
        { operation: 'CREATE', group: '', resource: 'pods', namespace, labels },
        snapshot,
      ),
    );
    if (!isGated) return undefined;
    const { severity, evidence } = hedged(target.webhook);
    return {
      severity,
      summary: `Webhook ${target.webhook.name} gates its own pods.`,
      cause: `The webhook served by ${route.name} fails closed, and its selectors do not exclude its own pods.`,
      impact:
        'If all its pods go down together, their replacements are refused: a deadlock that only deleting the webhook ends.',
      evidence: [
        {
          field: `webhooks[${target.webhook.name}]`,
          value: `failurePolicy Fail, matches CREATE pods in ${namespace}`,
        },
        ...evidence,
      ],
      fix: {
        commands: [
          excludeNamespaces(target, [namespace, ...gatedSystemNamespaces(target.webhook, snapshot)]),
        ],
        verify: 'eks-webhook-auditor audit',
      },
    };
  },
};
