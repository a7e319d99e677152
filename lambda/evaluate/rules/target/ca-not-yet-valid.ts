import { bundleEvidence, calleeOf, isValidAt, parseBundle } from '../../analysis/ca-bundle.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';

export const caNotYetValid: TargetRule = {
  id: 'ca-not-yet-valid',
  kind: 'outage',
  answers: ['unnamed-tls-error'],
  title: 'The CA is not valid yet',
  description: 'No certificate in the caBundle is valid now, and at least one starts in the future.',

  check(target, { now }) {
    const certificates = parseBundle(target.clientConfig.caBundle);
    if (certificates.some((certificate) => isValidAt(certificate, now))) return undefined;
    if (!certificates.some(({ notBefore }) => notBefore > now)) return undefined;
    return {
      summary: 'The certificate in the caBundle is not yet valid.',
      cause: `The CA for ${calleeOf(target)} starts in the future: it was issued under a wrong clock, or put in place too early.`,
      evidence: bundleEvidence(target, certificates),
      fix: {
        advice: 'Check the clock of whatever issued it, then issue and inject it again.',
        lasting: 'When rotating, keep the old CA in the bundle until the new one is valid.',
      },
    };
  },
};
