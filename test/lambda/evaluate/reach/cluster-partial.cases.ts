import { unread } from '../build-snapshot.ts';
import { ruleTable } from '../rule-table.ts';

export default ruleTable('cluster-partial', {
  bad: [
    {
      name: 'a forbidden source',
      given: { snapshot: { crds: unread('list crds') } },
      severity: 'medium',
      cause: '403',
      commands: ['eks-webhook-auditor rbac | kubectl apply -f -'],
    },
    {
      name: 'a source that failed',
      given: { backend: { pods: unread('list pods', 'failed') } },
      severity: 'low',
      cause: 'failed',
    },
  ],
  good: [
    { name: 'a probe without a grant', given: { caller: 'conversion', probe: { outcome: 'forbidden' } } },
    {
      name: 'an unreachable cluster',
      given: {
        snapshot: {
          crds: unread('reach the cluster', 'failed'),
          unreachable: { reason: 'timeout', error: 'late' },
        },
      },
    },
  ],
});
