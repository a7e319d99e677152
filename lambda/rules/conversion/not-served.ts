import satisfies from 'semver/functions/satisfies.js';
import { ifRead } from '../../snapshot/source.ts';
import { installEvidence, installOf } from '../operator/install.ts';
import { operatorOfCrd } from '../operator/operators.ts';
import { containersOf } from '../release.ts';
import { routeOf } from '../target/route.ts';
import type { TargetRule } from '../target/target-rule.ts';
import { fullName } from '../target/target.ts';
import { passedProbe, testimonyOf } from '../target/testimony.ts';

export const conversionNotServed: TargetRule = {
  id: 'not-served',
  title: 'The controller runs no conversion webhook',
  description:
    "The CRD asks for conversion, but the controller's webhook server is switched off, or a known operator's running release " +
    'has none. Switching it off to silence TLS handshake errors is the usual reason; those errors are harmless.',

  check(target, context) {
    const route = routeOf(target, context.snapshot);
    if (!route || passedProbe(testimonyOf(target, context))) return undefined;
    const workloads = ifRead(route.backend.workloads) ?? [];
    const [workload] = workloads;
    const operator = operatorOfCrd(target.metadata.name);
    const install = operator && installOf(operator, context.snapshot, target);

    if (install && !satisfies(install.release, install.operator.converts)) {
      const running = `${install.operator.name} ${install.release}`;
      return {
        summary: `${running} has no conversion webhook.`,
        cause: `The CRDs are from a release that uses conversion, but the running ${running} does not serve it.`,
        evidence: [installEvidence(install)],
        fix: {
          advice: 'Use the same release, and the same webhook.enabled, for the CRD chart and the controller.',
          lasting: 'Upgrade the CRD chart and the controller together, CRDs first.',
        },
      };
    }
    if (!workload || !workloads.every((each) => containersOf(each).some(({ webhooksOff }) => webhooksOff)))
      return undefined;
    const name = `${workload.kind} ${fullName(workload.metadata)}`;
    return {
      summary: 'The webhook server is switched off while conversion is still needed.',
      cause: `${name} has its webhook server switched off, but the CRDs still need it for conversion.`,
      evidence: [{ field: `${name} environment`, value: 'switches webhooks off' }],
      fix: {
        advice:
          'Switch it on again (webhook.enabled=true in most charts). "TLS handshake error ... EOF" in its log is harmless.',
        lasting: 'Keep it on until a release removes the old version from the CRDs.',
      },
    };
  },
};
