import { ruleTable } from '../rule-table.ts';
import { cluster, controller, crds } from './karpenter.ts';

const on = (release: string, kubernetesVersion: string) =>
  cluster([controller(release)], crds(['v1']), { kubernetesVersion });

export default ruleTable('operator-kubernetes-unsupported', {
  bad: [
    {
      name: 'a cluster that is too new',
      given: on('1.0.4', 'v1.31.2-eks-7f9249a'),
      severity: 'low',
      cause: '1.25 to 1.30',
    },
    {
      name: 'a cluster that is too old',
      given: on('1.5.0', 'v1.25.0'),
      severity: 'low',
      cause: '1.26 to 1.33',
    },
  ],
  good: [
    { name: 'the patch that adds support', given: on('1.0.5', 'v1.31.2') },
    { name: 'a release that is newer than the table', given: on('1.99.0', 'v1.40.0') },
  ],
});
