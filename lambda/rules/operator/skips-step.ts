import satisfies from 'semver/functions/satisfies.js';
import type { Workload } from '../../snapshot/backend.ts';
import type { Snapshot } from '../../snapshot/snapshot.ts';
import { read } from '../../snapshot/source.ts';
import { findingId, type Finding } from '../finding.ts';
import type { RuleText } from '../rule.ts';
import { installEvidence, installOf } from './install.ts';
import { operatorSubjects } from './subject.ts';

export const skipsStep: RuleText = {
  id: 'operator-upgrade-skips-step',
  title: 'The upgrade skips a required step',
  severity: 'high',
  description:
    'The new release of a known operator is beyond where the running one may go. Only `preflight` sees it.',
};

export function skippedSteps(before: Snapshot, workloads: Workload[]): Finding[] {
  if (before.crds.status !== 'read' || before.controllers.status !== 'read') return [];
  // Only the new workloads, since the old one may stay beside them under another name.
  const after = { ...before, controllers: read(workloads), backends: [] };
  return operatorSubjects(before).flatMap(({ isMain, resource, install }): Finding[] => {
    const { operator, release } = install;
    const next = operator.upgradePath.find(({ from }) => satisfies(release, from));
    const planned = isMain ? installOf(operator, after) : undefined;
    if (!next || !planned || satisfies(planned.release, next.to)) return [];
    return [
      {
        id: findingId(before.cluster.id, skipsStep.id, resource),
        rule: skipsStep.id,
        audit: 'operator',
        severity: 'high',
        resource,
        summary: `${operator.name} cannot go straight from ${release} to ${planned.release}.`,
        cause: `The upgrade of ${operator.name} from ${release} to ${planned.release} skips a required step.`,
        impact: 'The new release would not be able to read the objects that the old one wrote.',
        evidence: [installEvidence(install), { field: 'image in the manifests', value: planned.image }],
        fix: {
          commands: [],
          advice: next.step,
          verify: 'eks-webhook-auditor preflight -f FILE',
          lasting: 'Upgrade one step at a time, and audit after each.',
        },
      },
    ];
  });
}
