import type { FaultKind, Severity } from '../../model/finding.ts';
import { verifyCommand } from './commands.ts';
import { ADMISSION_SEVERITY, CONVERSION_SEVERITY, consequenceOf } from './consequence.ts';
import { nameInLog } from './logged-failures.ts';
import { keepTheChange, type Remedy } from './remedy.ts';
import { pastDeadline } from './request-deadline.ts';
import {
  notTested,
  type Context,
  type NotTested,
  type Problem,
  type RegisteredRule,
  type Rule,
  type RuleMeta,
} from './rule.ts';
import { isControlPlaneLocal, type Target } from './target.ts';

const SHOWS_IN_THE_LOG: FaultKind[] = ['outage', 'dangling', 'leftover'];

/** What is wrong with a target. Severity and impact follow from the target unless they are given. */
export interface Fault extends Pick<
  Problem,
  'summary' | 'cause' | 'whyLeft' | 'sharedBy' | 'evidence' | 'followsFrom' | 'isDeadlock'
> {
  fix: Partial<Remedy>;
  severity?: Severity;
  impact?: string;
}

/** One check that holds for admission and conversion webhooks alike. */
export interface TargetRule extends Omit<RuleMeta, 'severity'> {
  severity?: string;
  /** Most checks can say nothing of a webhook on the control plane's loopback, such as EKS's own. */
  judgesLoopback?: true;
  check: (target: Target, context: Context) => Fault | NotTested | undefined;
}

/** `service-missing` becomes `webhook-service-missing` or `conversion-service-missing`. */
export function forAudit(audit: 'webhook' | 'conversion', rule: TargetRule): Rule<Target> & RegisteredRule {
  return {
    ...rule,
    audit,
    id: `${audit}-${rule.id}`,
    severity: rule.severity ?? (audit === 'webhook' ? ADMISSION_SEVERITY : CONVERSION_SEVERITY),
    check: (target, context) => {
      if (isControlPlaneLocal(target) && !rule.judgesLoopback)
        return notTested('it runs beside the API server');
      const fault = rule.check(target, context);
      if (!fault || 'notTested' in fault) return fault;
      const { verify = verifyCommand(target), lasting = keepTheChange(target.metadata) } = fault.fix;
      return {
        ...consequenceOf(target, context.catalogue),
        ...pastDeadline(target, context),
        ...fault,
        ...(context.snapshot.controlPlaneLog &&
          SHOWS_IN_THE_LOG.includes(rule.kind) && { callees: [nameInLog(target)] }),
        fix: { ...fault.fix, verify, lasting },
      };
    },
  };
}
