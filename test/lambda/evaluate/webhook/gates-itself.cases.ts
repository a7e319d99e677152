import { read } from '../../../../lambda/model/snapshot/source.ts';
import { ruleTable } from '../rule-table.ts';
import { CONDITIONAL, excluding, NAME, notIn, on, PODS, webhook } from './danger-scopes.ts';

const butItself = { objectSelector: notIn('app.kubernetes.io/name', 'billing') };
const butSystem = { namespaceSelector: notIn(NAME, 'kube-system') };
const optIn = webhook(PODS, { namespaceSelector: { matchLabels: { inject: 'yes' } } });
const optedIn = [
  { name: 'billing', namespace: read({ metadata: { name: 'billing', labels: { inject: 'yes' } } }) },
];
const gated = { severity: 'medium', cause: 'do not exclude its own pods' } as const;

export default ruleTable('webhook-gates-itself', {
  bad: [
    {
      name: 'a webhook on all pods',
      given: webhook(PODS),
      ...gated,
      commands: excluding(['billing', 'kube-system']),
    },
    {
      name: 'one that excludes only kube-system',
      given: webhook(PODS, butSystem),
      ...gated,
      commands: excluding(['kube-system'], ['billing']),
    },
    {
      name: 'one that gates bindings, which have no labels',
      given: webhook(on(['pods/*']), butSystem, butItself),
      ...gated,
      commands: excluding(['kube-system'], ['billing']),
    },
    {
      name: 'one that gates status updates',
      given: webhook(on(['*/status'], { operation: 'UPDATE' })),
      ...gated,
      commands: excluding(['billing']),
    },
    {
      name: 'one with matchConditions',
      given: webhook(PODS, CONDITIONAL),
      ...gated,
      severity: 'low',
      commands: excluding(['billing', 'kube-system']),
    },
    {
      name: 'one whose own namespace has opted in',
      given: { ...optIn, snapshot: { namespaces: optedIn } },
      ...gated,
      commands: [expect.stringContaining('"matchLabels":{"inject":"yes"}')],
    },
  ],
  quiet: [
    { name: 'one that fails open', given: webhook(PODS, { failurePolicy: 'Ignore' }) },
    { name: 'one that exempts its pods by label', given: webhook(PODS, butSystem, butItself) },
    { name: 'one for namespaces that opt in', given: optIn },
    { name: 'one on exec', given: webhook(on(['pods/exec'])) },
  ],
});
