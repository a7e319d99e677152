import { ruleTable } from '../rule-table.ts';
import { CONDITIONAL, LEASES, NAME, notIn, patching, PODS, webhook } from './danger-scopes.ts';

const open = (timeoutSeconds: number) => ({ failurePolicy: 'Ignore', timeoutSeconds });
const when = (expression: string) => ({ matchConditions: [{ name: 'some', expression }] });
const stalls = { cause: 'matches lease updates', commands: patching({ timeoutSeconds: 3 }) };

export default ruleTable('webhook-stalls-election', {
  bad: [
    {
      name: 'a matchCondition that exempts only nodes',
      given: webhook(LEASES, open(30), when('!("system:nodes" in request.userInfo.groups)')),
      severity: 'medium',
      ...stalls,
    },
    {
      name: 'a matchCondition that exempts one of the two leaders',
      given: webhook(LEASES, open(30), when('request.userInfo.username != "system:kube-scheduler"')),
      severity: 'low',
      ...stalls,
    },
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
    {
      name: 'a matchCondition that exempts leases',
      given: webhook(LEASES, open(30), when('request.resource.resource != "leases"')),
    },
    {
      name: 'a matchCondition that exempts the system',
      given: webhook(LEASES, open(30), when('!request.userInfo.username.startsWith("system:")')),
    },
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
