import { ruleTable } from '../rule-table.ts';
import { CONDITIONAL, LEASES, NAME, notIn, patching, PODS, webhook } from './danger-scopes.ts';

const open = (timeoutSeconds: number) => ({ failurePolicy: 'Ignore', timeoutSeconds });
const stalls = { cause: 'matches lease updates', commands: patching({ timeoutSeconds: 3 }) };

export default ruleTable('webhook-stalls-election', {
  bad: [
    { name: 'a timeout of 5 seconds', given: webhook(LEASES, open(5)), severity: 'medium', ...stalls },
    {
      name: 'one with matchConditions',
      given: webhook(LEASES, open(30), CONDITIONAL),
      severity: 'low',
      ...stalls,
    },
  ],
  good: [{ name: 'one that fails closed, which has a rule of its own', given: webhook(LEASES) }],
  quiet: [
    { name: 'a timeout of 4 seconds', given: webhook(LEASES, open(4)) },
    { name: 'a long timeout on pods', given: webhook(PODS, open(30)) },
    {
      name: 'kube-system excluded',
      given: webhook(LEASES, open(30), { namespaceSelector: notIn(NAME, 'kube-system') }),
    },
    {
      name: 'only its own leases',
      given: webhook(LEASES, open(30), { objectSelector: { matchLabels: { app: 'billing' } } }),
    },
  ],
});
