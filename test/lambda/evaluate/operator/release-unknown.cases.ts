import { ruleTable } from '../rule-table.ts';
import { cluster, controller, crds } from './karpenter.ts';

export default ruleTable('operator-release-unknown', {
  bad: [
    {
      name: 'a later minor',
      given: cluster([controller('1.99.0')], crds(['v1'])),
      severity: 'info',
      cause: 'Karpenter 1.99.0 is newer than',
    },
  ],
  good: [{ name: 'a later patch', given: cluster([controller('1.14.99')], crds(['v1'])) }],
});
