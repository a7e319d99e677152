import type { Fix, Severity } from '../../model/finding.ts';
import { verifyCommand } from './commands.ts';
import { ADMISSION_SEVERITY, CONVERSION_SEVERITY, consequenceOf } from './consequence.ts';
import { keepTheChange, withUndoWarning } from './installer.ts';
import { notTested, type Context, type NotTested, type Problem, type Rule, type RuleText } from './rule.ts';
import { isControlPlaneLocal, type Target } from './target.ts';

/** What is wrong with a target. Severity and impact follow from the target unless they are given. */
export interface Fault extends Pick<Problem, 'summary' | 'cause' | 'evidence'> {
  fix: Partial<Fix>;
  severity?: Severity;
  impact?: string;
  /** Its commands edit the target, and its `lasting` is about something else. */
  editsTarget?: boolean;
}

/** One check that holds for admission and conversion webhooks alike. */
export interface TargetRule extends Omit<RuleText, 'severity'> {
  severity?: string;
  /** Most checks can say nothing of a webhook on the control plane's loopback, such as EKS's own. */
  judgesLoopback?: true;
  check: (target: Target, context: Context) => Fault | NotTested | undefined;
}

/** `service-missing` becomes `webhook-service-missing` or `conversion-service-missing`. */
export function forAudit(audit: 'webhook' | 'conversion', rule: TargetRule): Rule<Target> {
  return {
    ...rule,
    id: `${audit}-${rule.id}`,
    severity: rule.severity ?? (audit === 'webhook' ? ADMISSION_SEVERITY : CONVERSION_SEVERITY),
    check: (target, context) => {
      if (isControlPlaneLocal(target) && !rule.judgesLoopback)
        return notTested('it runs beside the API server');
      const fault = rule.check(target, context);
      if (!fault || 'notTested' in fault) return fault;
      const {
        commands = [],
        advice,
        verify = verifyCommand(target),
        lasting = keepTheChange(target.metadata),
      } = fault.fix;
      const { editsTarget, ...problem } = fault;
      const warned = editsTarget && fault.fix.lasting ? withUndoWarning(lasting, target.metadata) : lasting;
      return { ...consequenceOf(target), ...problem, fix: { commands, advice, verify, lasting: warned } };
    },
  };
}
