import { replaceKeepTheChange, whyNotPruned } from '../../lambda/evaluate/analysis/installer.ts';
import type { Finding } from '../../lambda/model/finding.ts';
import type { Metadata } from '../../lambda/model/snapshot/metadata.ts';
import type { Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { ifRead } from '../../lambda/model/snapshot/source.ts';
import { leftoverOf, type Leftover } from './leftovers.ts';
import { metadataNamed } from './lookup.ts';
import type { Manifests } from './manifests.ts';
import { NOT_RECORDED } from './overlay-backend.ts';

export const AFTER_THE_APPLY = 'Run this right after the apply, and not before.';
const CORRECT = 'Correct the manifests before you apply them.';
const CORRECT_THE_SOURCE = 'Correct the chart or the values that render them, and not only the output.';
const LIST_OF_KIND: Partial<Record<string, 'mutating' | 'validating' | 'crds' | 'apiServices'>> = {
  MutatingWebhookConfiguration: 'mutating',
  ValidatingWebhookConfiguration: 'validating',
  CustomResourceDefinition: 'crds',
  APIService: 'apiServices',
};

/** An audit's fix mends a live object. Run before the change, it could break one that still works. */
export function reworded(
  finding: Finding,
  live: Snapshot,
  manifests: Manifests,
  leftovers: Leftover[],
): Finding {
  const { rule, resource, audit, fix } = finding;
  const advised = (first: string, rest = fix.advice): string => [first, rest].filter(Boolean).join(' ');
  if (rule === 'stored-version-blocks-upgrade' || rule === 'stored-version-stale') {
    return {
      ...finding,
      impact: 'This apply is not affected. A later release that removes the old version will be refused.',
      fix: {
        ...fix,
        commands: [],
        advice: 'Migrate once this upgrade is complete. An audit then prints the commands.',
        verify: 'eks-webhook-auditor audit',
      },
    };
  }
  const list = LIST_OF_KIND[resource.kind];
  const isDeclared = list && metadataNamed(manifests[list], { name: resource.name });

  const isAboutStoredObjects =
    audit === 'stored-versions' || audit === 'operator' || rule.endsWith('-not-granted');
  if (isDeclared && !isAboutStoredObjects) {
    const advice = /-(service-missing|leaked)$/.test(rule)
      ? "Point it at the Service that will serve it. If they are right, check that --namespace is the release's."
      : fix.advice;
    const verify = 'Run preflight again on the corrected manifests.';
    const lasting = replaceKeepTheChange(fix.lasting, CORRECT_THE_SOURCE);
    return { ...finding, fix: { commands: [], advice: advised(CORRECT, advice), verify, lasting } };
  }

  const why = leftoverOf(leftovers, resource)?.why;
  const metadata =
    list && metadataNamed(ifRead<{ metadata: Metadata }[]>(live[list]), { name: resource.name });
  return {
    ...finding,
    cause:
      why !== undefined && metadata
        ? finding.cause.replace(whyNotPruned(metadata), () => why)
        : finding.cause,
    fix: fix.commands.length > 0 ? { ...fix, advice: advised(AFTER_THE_APPLY) } : fix,
  };
}

/** No request failed where a snapshot merely never looked for a Service. */
export function asUnrecorded(finding: Finding): Finding {
  if (!finding.evidence.some(({ value }) => value === NOT_RECORDED)) return finding;
  return {
    ...finding,
    cause:
      'The manifests call a Service that they do not hold, and the snapshot does not say whether it exists.',
    fix: {
      commands: [],
      advice:
        'Check its name and namespace. If they are right, add its manifest with -f, or run against the cluster itself.',
      verify: 'Run preflight again.',
      lasting: 'Give preflight everything that the release renders.',
    },
  };
}
