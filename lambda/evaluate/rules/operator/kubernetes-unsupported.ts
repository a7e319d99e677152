import satisfies from 'semver/functions/satisfies.js';
import { installEvidence } from '../../analysis/install.ts';
import type { OperatorSubject } from '../../analysis/operator-subject.ts';
import { notTested, type Rule } from '../../analysis/rule.ts';

export const operatorKubernetesUnsupported: Rule<OperatorSubject> = {
  id: 'operator-kubernetes-unsupported',
  kind: 'risk',
  title: 'The release does not support this Kubernetes version',
  severity: 'low',
  description: "The cluster's version is outside the operator's own compatibility table.",

  check({ install, isMain }, { snapshot: { kubernetesVersion = '' } }) {
    if (!isMain) return undefined;
    const running = `${install.operator.name} ${install.release}`;
    const supported = install.operator.kubernetes.find(({ releases }) =>
      satisfies(install.release, releases),
    );
    const minor = Number(/^v?1\.(\d+)/.exec(kubernetesVersion)?.[1]);
    if (!supported || Number.isNaN(minor))
      return notTested(`nothing is known of ${running} on this Kubernetes version`);
    if (supported.oldest <= minor && minor <= supported.newest) return undefined;
    return {
      severity: 'low',
      summary: `${running} does not support Kubernetes 1.${minor}.`,
      cause: `${running} supports Kubernetes 1.${supported.oldest} to 1.${supported.newest} only.`,
      impact: 'Nothing is known to fail, but its makers do not support this combination.',
      evidence: [installEvidence(install), { field: 'Kubernetes version', value: kubernetesVersion }],
      fix: {
        commands: [],
        advice: `Move to a release of ${install.operator.name} that supports 1.${minor}.`,
        verify: 'eks-webhook-auditor audit',
        lasting: `Upgrade ${install.operator.name} before the control plane.`,
      },
    };
  },
};
