import satisfies from 'semver/functions/satisfies.js';
import { installEvidence } from '../../analysis/install.ts';
import type { OperatorSubject } from '../../analysis/operator-subject.ts';
import type { Rule } from '../../analysis/rule.ts';

export const operatorNextStep: Rule<OperatorSubject> = {
  id: 'operator-next-step',
  kind: 'upgrade',
  title: 'The next upgrade has a required step',
  severity: 'low',
  description: 'The running release cannot go straight to the newest. The finding names the next legal step.',

  check({ install, isMain }) {
    const next = install.operator.upgradePath.find(({ from }) => satisfies(install.release, from));
    if (!isMain || !next) return undefined;
    const running = `${install.operator.name} ${install.release}`;
    return {
      severity: 'low',
      summary: `${running} has a required step before the newest release.`,
      cause: `${running} is from before a change of API version.`,
      impact: 'Nothing fails now. An upgrade that skips the step can leave objects unreadable.',
      evidence: [installEvidence(install)],
      fix: {
        commands: [],
        advice: next.step,
        verify: 'eks-webhook-auditor audit',
        lasting: 'Upgrade one step at a time, and audit after each.',
      },
    };
  },
};
