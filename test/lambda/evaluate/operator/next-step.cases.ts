import { ruleTable } from '../rule-table.ts';
import { cluster, controller, crds } from './karpenter.ts';

export default ruleTable('operator-next-step', {
  bad: [
    ...[
      ['0.31.4', 'Go to 0.32'],
      ['0.32.10', 'Migrate every object to v1beta1'],
      ['0.36.2', 'last patch of this minor'],
      ['0.37.8', 'CRDs first'],
      ['1.0.4', 'Go to 1.0.6'],
      ['1.0.14', 'Go to 1.1'],
    ].map(([release, advice]) => ({
      name: release,
      given: cluster([controller(release)], crds(['v1', 'v1beta1'])),
      severity: 'low' as const,
      cause: release,
      advice,
    })),
    {
      name: 'an image that is pinned by digest alone',
      given: cluster([controller('1.0.4', { image: 'mirror.example:5000/k@sha256:0a' })], crds(['v1'])),
      severity: 'low',
      cause: '1.0.4',
    },
    {
      name: 'a nameOverride, behind its Service',
      given: { workloads: [controller('1.0.4', { app: 'scaler' })], ...cluster([], crds(['v1'])) },
      severity: 'low',
      cause: '1.0.4',
    },
  ],
  quiet: [{ name: '1.1 and later', given: cluster([controller('1.1.0')], crds(['v1'])) }],
});
