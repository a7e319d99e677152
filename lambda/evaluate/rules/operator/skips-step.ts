import satisfies from 'semver/functions/satisfies.js';
import type { Finding } from '../../../model/finding.ts';
import type { Workload } from '../../../model/snapshot/backend.ts';
import type { Crd } from '../../../model/snapshot/crd.ts';
import type { Snapshot } from '../../../model/snapshot/snapshot.ts';
import type { Catalogue } from '../../../products/schema.ts';
import { minorsCovered, stopsSkipped } from '../../../products/upgrade.ts';
import { counted, inWords } from '../../../text.ts';
import { buildFinding } from '../../analysis/build-finding.ts';
import { installsAmong, type Install } from '../../analysis/install.ts';
import { installKey, operatorSubjects, type OperatorSubject } from '../../analysis/operator-subject.ts';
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

export function skippedSteps(
  before: Snapshot,
  manifests: { workloads: Workload[]; crds: Crd[] },
  catalogue: Catalogue,
): Finding[] {
  if (before.crds.status !== 'read' || before.controllers.status !== 'read') return [];
  // Only the new workloads, since the old one may stay beside them under another name.
  const coming = installsAmong(catalogue, manifests.workloads, manifests.crds);
  return operatorSubjects({ snapshot: before, catalogue }).flatMap((subject): Finding[] => {
    const { resource, install } = subject;
    const planned = coming.find((each) => replaces(each, subject));
    const skipped = planned && (skippedRelease(subject, planned) ?? ignoredAnnotation(subject, planned));
    if (!skipped) return [];
    const { advice, ...problem } = skipped;
    const evidence = [
      install.evidence,
      {
        field: `${planned.resource.kind === 'CustomResourceDefinition' ? 'release' : 'image'} in the manifests`,
        value: planned.evidence.value,
      },
    ];
    const lasting = 'Upgrade one step at a time, and audit after each.';
    const fix = { advice, verify: 'eks-webhook-auditor preflight -f FILE', lasting };
    return [
      buildFinding(before.cluster.id, { rule: skipsStep, resource, problem: { ...problem, evidence, fix } }),
    ];
  });
}

type Skipped = Omit<Problem, 'evidence' | 'fix'> & { advice: string };

function skippedRelease({ isMain, install }: OperatorSubject, planned: Install): Skipped | undefined {
  const { product, release } = install;
  if (!isMain) return undefined;
  const skipped = [...stopsSkipped(product, release, planned.release), ...tooManyMinors(install, planned)];
  const [next] = skipped;
  if (!next) return undefined;
  const leap = `from ${release} to ${planned.release}`;
  return skipped.every(({ advised }) => advised)
    ? {
        severity: 'low',
        summary: `${product.name} had better not go straight ${leap}.`,
        cause: `The upgrade of ${product.name} ${leap} skips an advised step.`,
        impact: 'The upgrade may work, but a rollback may not.',
        advice: next.why,
      }
    : {
        severity: 'high',
        summary: `${product.name} cannot go straight ${leap}.`,
        cause: `The upgrade of ${product.name} ${leap} skips a required step.`,
        impact: 'The new release may be unable to read the objects that the old one wrote.',
        advice: next.why,
      };
}

/** CRDs are shared by the whole cluster. An add-on without them can be installed several times, each on its own path. */
function replaces(planned: Install, { crd, install: running }: OperatorSubject): boolean {
  return (
    planned.product === running.product &&
    (crd !== undefined ||
      planned.resource.name === running.resource.name ||
      installKey(planned) === installKey(running))
  );
}

function tooManyMinors({ product, release }: Install, planned: Install): { advised: boolean; why: string }[] {
  const { limit = Infinity, advised = false } = product.minorsAtOnce ?? {};
  const why = `Upgrade by at most ${counted(limit, 'minor release')} at a time.`;
  return minorsCovered(release, planned.release) > limit ? [{ advised, why }] : [];
}

/** A release that refuses the annotation is left to operator-blocking-annotation. A later one drops its settings silently. */
function ignoredAnnotation({ crd, probe, install }: OperatorSubject, planned: Install): Skipped | undefined {
  const blocking = install.product.blockingAnnotations.find((each) => each.crd === crd?.metadata.name);
  const objects = probe?.survey?.annotations.find(({ key }) => key === blocking?.key)?.objects;
  if (!crd || !blocking || !objects || satisfies(planned.release, blocking.fatalIn)) return undefined;
  const isHeededIn = ({ release }: Install): boolean => satisfies(release, `<${blocking.before}`);
  if (!isHeededIn(install) || isHeededIn(planned)) return undefined;
  return {
    severity: 'high',
    summary: `${crd.spec.names.kind} ${inWords(objects)} must lose an annotation before ${install.product.name} ${planned.release}.`,
    cause: `${install.product.name} ${planned.release} ignores the annotation ${blocking.key}, which some objects still have.`,
    impact: blocking.impact,
    advice: `${blocking.cure} an audit prints the command.`,
  };
}
