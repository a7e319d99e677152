import { callPathOf } from '../../analysis/call-path.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';

export const serviceType: TargetRule = {
  id: 'service-type',
  kind: 'outage',
  answers: ['unsupported-service-type'],
  title: 'EKS cannot call this type of Service',
  description:
    'The EKS control plane dials the endpoints of a Service, and an ExternalName Service has none. ' +
    'Headless and selectorless Services work.',

  check(target, { snapshot }) {
    const callPath = callPathOf(target, snapshot);
    if (callPath?.service.spec.type !== 'ExternalName') return undefined;
    const host = callPath.service.spec.externalName ?? '';
    return {
      summary: `Service ${callPath.name} is of type ExternalName.`,
      cause: `Service ${callPath.name} is only a DNS alias for ${host}. The EKS control plane dials endpoints, and refuses it as an unsupported service type.`,
      evidence: [{ field: `Service ${callPath.name} spec.type`, value: 'ExternalName' }],
      fix: {
        advice: `Name the Service behind ${host} directly or, if it is outside the cluster, use clientConfig.url. The certificate must be valid for the new name.`,
      },
    };
  },
};
