import { ruleTable } from '../rule-table.ts';
import { cluster, controller, crds } from './karpenter.ts';

const key = 'compatibility.karpenter.sh/v1beta1-kubelet-conversion';
const ANNOTATED = [{ key, objects: ['default', 'gpu'] }];

function surveyed(release: string, annotations: object[]) {
  const probe = {
    crd: 'nodepools.karpenter.sh',
    outcome: 'passed',
    failures: [],
    survey: { removedVersions: [], annotations },
  };
  return cluster([controller(release)], crds(['v1']), { readProbes: [probe] });
}

export default ruleTable('operator-blocking-annotation', {
  bad: [
    {
      name: 'the annotation before 1.1',
      given: surveyed('1.0.6', ANNOTATED),
      severity: 'low',
      cause: key,
      advice: `kubectl annotate nodepools.karpenter.sh/default nodepools.karpenter.sh/gpu ${key}-`,
    },
    {
      name: 'a release that exits because of it',
      given: surveyed('1.5.8', ANNOTATED),
      severity: 'critical',
      cause: 'does not start',
    },
    { name: 'a release that ignores it', given: surveyed('1.6.0', ANNOTATED), severity: 'low', cause: key },
  ],
  quiet: [{ name: 'NodePools without it', given: surveyed('1.1.0', []) }],
});
