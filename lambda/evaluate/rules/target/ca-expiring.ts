import { isAtLeast } from '../../../model/finding.ts';
import {
  bundleEvidence,
  calleeOf,
  isValidAt,
  parseBundle,
  type TrustedCertificate,
} from '../../analysis/ca-bundle.ts';
import { explainCa } from '../../analysis/ca-cause.ts';
import { consequenceOf } from '../../analysis/consequence.ts';
import type { TargetRule } from '../../analysis/target-rule.ts';

// Karpenter renews its 7-day certificate with a seventh left, and cert-manager with a third.
const OVERDUE_SHARE_OF_LIFETIME = 0.1;
const LONGEST_NOTICE_MS = 14 * 24 * 60 * 60 * 1000;

export const caExpiring: TargetRule = {
  id: 'ca-expiring',
  kind: 'risk',
  title: 'The CA is about to expire',
  severity: 'high, or less where a failure would be less',
  description:
    'The longest-lived certificate in the caBundle has under a tenth of its own lifetime left, and under 14 days. ' +
    'Automatic renewal comes earlier than that, so a healthy 7-day certificate never fires it.',

  check(target, context) {
    const { now } = context;
    const certificates = parseBundle(target.clientConfig.caBundle);
    const current = certificates.filter((certificate) => isValidAt(certificate, now));
    if (current.length === 0 || !certificates.every((certificate) => isOverdue(certificate, now)))
      return undefined;

    const end = new Date(Math.max(...current.map(({ notAfter }) => notAfter.getTime())));
    const { severity } = consequenceOf(target);
    return {
      severity: isAtLeast(severity, 'high') ? 'high' : severity,
      summary: `The caBundle expires at ${end.toISOString()}.`,
      impact: 'Nothing fails yet. Once it expires, every call to the webhook will.',
      ...explainCa(
        target,
        'old',
        {
          cause: `The CA for ${calleeOf(target)} is near the end of its life and has not been renewed.`,
          evidence: bundleEvidence(target, current),
        },
        context,
      ),
    };
  },
};

function isOverdue({ notBefore, notAfter }: TrustedCertificate, now: Date): boolean {
  const lifetime = notAfter.getTime() - notBefore.getTime();
  return (
    notAfter.getTime() - now.getTime() < Math.min(lifetime * OVERDUE_SHARE_OF_LIFETIME, LONGEST_NOTICE_MS)
  );
}
