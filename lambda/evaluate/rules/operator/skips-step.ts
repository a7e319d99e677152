import satisfies from 'semver/functions/satisfies.js';
import type { Finding } from '../../../model/finding.ts';
import type { Workload } from '../../../model/snapshot/backend.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import { read } from '../../../model/snapshot/source.ts';
import { inWords } from '../../../text.ts';
import { buildFinding } from '../../analysis/build-finding.ts';
import { installEvidence, installOf, type Install } from '../../analysis/install.ts';
import { operatorSubjects, type OperatorSubject } from '../../analysis/operator-subject.ts';
import type { Problem, RegisteredRule } from '../../analysis/rule.ts';

export const skipsStep: RegisteredRule = {
  id: 'operator-upgrade-skips-step',
  audit: 'operator',
  kind: 'upgrade',
  title: 'The upgrade skips a required step',
  severity: 'high; low when the step only keeps a rollback possible',
  description:
    'The new release of a known operator is beyond where the running one may go, or ignores an annotation that objects still have. Only `preflight` sees it.',
};

export function skippedSteps(before: Snapshot, workloads: Workload[]): Finding[] {
  if (before.crds.status !== 'read' || before.controllers.status !== 'read') return [];
  // Only the new workloads, since the old one may stay beside them under another name.
  const after = { ...before, controllers: read(workloads), backends: [] };
  return operatorSubjects(before).flatMap((subject): Finding[] => {
    const { resource, install } = subject;
    const planned = installOf(install.operator, after);
    const skipped = planned && (skippedRelease(subject, planned) ?? ignoredAnnotation(subject, planned));
    if (!skipped) return [];
    const { advice, ...problem } = skipped;
    const evidence = [installEvidence(install), { field: 'image in the manifests', value: planned.image }];
    const lasting = 'Upgrade one step at a time, and audit after each.';
    const fix = { advice, verify: 'eks-webhook-auditor preflight -f FILE', lasting };
    return [
      buildFinding(before.cluster.id, { rule: skipsStep, resource, problem: { ...problem, evidence, fix } }),
    ];
  });
}

type Skipped = Omit<Problem, 'evidence' | 'fix'> & { advice: string };

function skippedRelease({ isMain, install }: OperatorSubject, planned: Install): Skipped | undefined {
  const { operator, release } = install;
  const next = operator.upgradePath.find(({ from }) => satisfies(release, from));
  if (!isMain || !next || satisfies(planned.release, next.advised ?? next.to)) return undefined;
  const leap = `from ${release} to ${planned.release}`;
  return satisfies(planned.release, next.to)
    ? {
        severity: 'low',
        summary: `${operator.name} had better not go straight ${leap}.`,
        cause: `The upgrade of ${operator.name} ${leap} skips an advised step.`,
        impact: 'The upgrade works, but a rollback may not.',
        advice: next.step,
      }
    : {
        severity: 'high',
        summary: `${operator.name} cannot go straight ${leap}.`,
        cause: `The upgrade of ${operator.name} ${leap} skips a required step.`,
        impact: 'The new release may be unable to read the objects that the old one wrote.',
        advice: next.step,
      };
}

/** A release that refuses the annotation is left to operator-blocking-annotation. A later one drops its settings silently. */
function ignoredAnnotation({ crd, probe, install }: OperatorSubject, planned: Install): Skipped | undefined {
  const blocking = install.operator.blockingAnnotations.find((each) => each.crd === crd.metadata.name);
  const objects = probe?.survey?.annotations.find(({ key }) => key === blocking?.key)?.objects;
  if (!blocking || !objects || satisfies(planned.release, blocking.fatalIn)) return undefined;
  const isHeededIn = ({ release }: Install): boolean => satisfies(release, `<${blocking.before}`);
  if (!isHeededIn(install) || isHeededIn(planned)) return undefined;
  return {
    severity: 'high',
    summary: `${crd.spec.names.kind} ${inWords(objects)} must lose an annotation before ${install.operator.name} ${planned.release}.`,
    cause: `${install.operator.name} ${planned.release} ignores the annotation ${blocking.key}, which some objects still have.`,
    impact: blocking.impact,
    advice: `${blocking.cure} an audit prints the command.`,
  };
}
