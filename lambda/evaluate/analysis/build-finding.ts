import type { Finding, Resource } from '../../model/finding.ts';
import { sha256 } from '../../sha256.ts';
import { wordFix } from './remedy.ts';
import type { Problem, RegisteredRule } from './rule.ts';

/** A finding whose fix is still data. */
export interface Draft {
  rule: RegisteredRule;
  resource: Resource;
  problem: Problem;
}

/** `placeId` is the cluster's id or, for a fault of a whole account or region, the account's. */
export function buildFinding(placeId: string, { rule, resource, problem }: Draft): Finding {
  const { severity, summary, cause, whyLeft, impact, evidence, fix, callees, logOnly } = problem;
  return {
    id: findingId(placeId, rule.id, resource),
    rule: rule.id,
    audit: rule.audit,
    resource,
    severity,
    summary,
    cause: whyLeft === undefined ? cause : `${cause} ${whyLeft}`,
    impact,
    evidence,
    fix: wordFix(fix),
    ...(callees && { callees }),
    ...(logOnly && { logOnly }),
  };
}

export function findingId(clusterId: string, rule: string, resource: Resource): string {
  const identity = JSON.stringify([clusterId, rule, resource.kind, resource.name]);
  return sha256(identity).slice(0, 20);
}
