import { deployment } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';

const one = { workloads: [deployment(1)] };

export default ruleTable('webhook-single-replica', {
  bad: [{ name: 'one replica', given: one, severity: 'low', cause: 'Deployment billing/billing serves' }],
  quiet: [
    { name: 'two replicas', given: {} },
    { name: 'two workloads of one replica each', given: { workloads: [deployment(1), deployment(1)] } },
    { name: 'a webhook that fails open', given: { ...one, webhooks: [{ failurePolicy: 'Ignore' }] } },
    { name: 'a webhook with no rules', given: { ...one, webhooks: [{ rules: [] }] } },
  ],
});
