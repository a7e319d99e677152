import satisfies from 'semver/functions/satisfies.js';
import type { OperatorSubject } from '../../analysis/operator-subject.ts';
import { notTested, type Rule } from '../../analysis/rule.ts';

export const operatorKubernetesUnsupported: Rule<OperatorSubject> = {
  id: 'operator-kubernetes-unsupported',
  kind: 'risk',
  title: 'The release does not support this Kubernetes version',
  severity: 'low',
  description: "The cluster's version is outside the operator's own compatibility table.",

  check({ install, isMain }, { snapshot: { kubernetesVersion = '' } }) {
    if (!isMain || install.product.kubernetes.length === 0) return undefined;
    const running = `${install.product.name} ${install.release}`;
    const supported = install.product.kubernetes.find(({ releases }) => satisfies(install.release, releases));
    const minor = minorOf(kubernetesVersion);
    if (!supported || Number.isNaN(minor))
      return notTested(`nothing is known of ${running} on this Kubernetes version`);
    const { oldest, newest } = supported;
    if (minorOf(oldest) <= minor && (newest === undefined || minor <= minorOf(newest))) return undefined;
    return {
      severity: 'low',
      summary: `${running} does not support Kubernetes 1.${minor}.`,
      cause: `${running} supports Kubernetes ${oldest} ${newest ? `to ${newest}` : 'and later'} only.`,
      impact: 'Nothing is known to fail, but its makers do not support this combination.',
      evidence: [install.evidence, { field: 'Kubernetes version', value: kubernetesVersion }],
      fix: {
        commands: [],
        advice: `Move to a release of ${install.product.name} that supports 1.${minor}.`,
        verify: 'eks-webhook-auditor audit',
        lasting: `Upgrade ${install.product.name} before the control plane.`,
      },
    };
  },
};

function minorOf(version: string): number {
  return Number(/^v?1\.(\d+)/.exec(version)?.[1]);
}
