import { ruleTable } from '../rule-table.ts';
import { cluster, controller, crds } from './karpenter.ts';

const [nodePools, ...others] = crds(['v1']);
const [betaPools] = crds(['v1beta1']);
const [alpha] = crds(['v1alpha5']);
const provisioners = { ...alpha, metadata: { name: 'provisioners.karpenter.sh' } };

export default ruleTable('operator-crd-mismatch', {
  bad: [
    {
      name: 'the first release that needs a CRD',
      given: cluster([controller('0.13.0')], [provisioners]),
      severity: 'critical',
      cause: 'which uses v1alpha1',
    },
    {
      name: 'a CRD that is behind its controller',
      given: cluster([controller('1.1.0')], [betaPools, ...others]),
      severity: 'critical',
      cause: 'which uses v1.',
    },
    {
      name: 'a CRD that is ahead of its controller',
      given: cluster([controller('0.37.0')], [nodePools]),
      severity: 'critical',
      cause: 'which uses v1beta1',
    },
    {
      name: 'a CRD that was never installed',
      given: cluster([controller('1.1.0')], others),
      severity: 'critical',
      cause: 'Karpenter 1.1.0',
    },
  ],
  good: [
    { name: 'a release from before a CRD existed', given: cluster([controller('0.6.5')], [provisioners]) },
    {
      name: 'CRDs that were upgraded first',
      given: cluster([controller('0.37.8')], crds(['v1', 'v1beta1'])),
    },
    {
      name: "a mirror's own numbering",
      given: cluster([controller('0.36.0', { image: 'mirror.example/k:2024.5.1' })], crds(['v1beta1'])),
    },
  ],
  quiet: [
    { name: "Auto Mode's CRDs", given: cluster([], crds(['v1'])) },
    { name: 'a retired controller', given: cluster([controller('0.37.0', { replicas: 0 })], crds(['v1'])) },
  ],
});
