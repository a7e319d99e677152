import { SEVERAL } from '../target/call-counts.ts';
import { scopeOf } from '../target/consequence.ts';
import type { TargetRule } from '../target/target-rule.ts';
import { testimonyOf } from '../target/testimony.ts';

const SLOW_SHARE_OF_TIMEOUT = 0.5;

export const slow: TargetRule = {
  id: 'slow',
  title: 'The webhook is close to its timeout',
  severity: 'low',
  description:
    'Its calls have taken more than half of `timeoutSeconds` on average, so a burst will make them fail.',

  check(target, context) {
    if (target.type === 'conversion') return undefined;
    const { name, timeoutSeconds } = target.webhook;
    const { meanSeconds = 0, answered = 0, failed = 0 } = testimonyOf(target, context).series ?? {};
    // Calls that timed out raise the mean too, but they are another rule's business.
    if (answered < SEVERAL || failed > answered || meanSeconds < timeoutSeconds * SLOW_SHARE_OF_TIMEOUT)
      return undefined;
    return {
      severity: 'low',
      summary: `Webhook ${name} is close to its timeout.`,
      cause: `Webhook ${name} is slow to answer.`,
      impact: `Requests to ${scopeOf(target.webhook)} wait for it, and will time out under load.`,
      evidence: [
        {
          field: `mean latency of ${name}`,
          value: `${meanSeconds.toFixed(1)} s of ${timeoutSeconds} s allowed`,
        },
      ],
      fix: {
        advice: 'Give it more CPU or replicas, or narrow its rules.',
        lasting: "Watch the API server's admission latency for this webhook.",
      },
    };
  },
};
