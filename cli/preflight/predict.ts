import { parseBundle } from '../../lambda/evaluate/analysis/ca-bundle.ts';
import { deleteCommand } from '../../lambda/evaluate/analysis/commands.ts';
import { findingId } from '../../lambda/evaluate/analysis/finding-id.ts';
import { listedTargets, namespaceOf } from '../../lambda/evaluate/analysis/target.ts';
import { evaluate } from '../../lambda/evaluate/evaluate.ts';
import { invalidUpdate } from '../../lambda/evaluate/rules/conversion/update-refused.ts';
import { skippedSteps } from '../../lambda/evaluate/rules/operator/skips-step.ts';
import { refusedUpdate } from '../../lambda/evaluate/rules/stored-versions/update-refused.ts';
import { unique } from '../../lambda/lists.ts';
import { lookupBy } from '../../lambda/memoize.ts';
import { isAtLeast, worstFirst, type Finding } from '../../lambda/model/finding.ts';
import type { ClusterResult } from '../../lambda/model/result.ts';
import { conversionWebhook, staleVersions } from '../../lambda/model/snapshot/crd.ts';
import type { Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { ifRead } from '../../lambda/model/snapshot/source.ts';
import { OPERATORS } from '../../lambda/products/operators.ts';
import { isControllerOf, leftoversOf, type Leftover } from './leftovers.ts';
import { backendNamed, crdNamed, resourceKey } from './lookup.ts';
import { objectsRead, type Manifests } from './manifests.ts';
import { overlay, withoutCalls } from './overlay.ts';
import { AFTER_THE_APPLY, asUnrecorded, reworded } from './reword.ts';
import { uncalledSkews } from './uncalled-skew.ts';

/** `findings` holds only what the change would introduce or make worse. */
export interface Prediction extends ClusterResult {
  /** Faults that the cluster has already. They do not fail the check. */
  existing: Finding[];
  leftovers: Leftover[];
  /** False when the manifests touch nothing that the API server calls. */
  isConcerned: boolean;
}

/** Under these rules the same resource can go wrong in a new way, which only the summary tells. */
const NAMES_ITS_FAULT = /-(service-missing|port-missing|version-skew)$/;

const findingsOn = lookupBy(({ resource }: Finding) => resourceKey(resource));

/** Judges the cluster as it would be with the audit's own rules, and takes away what they find in it as it is. */
export function predict(live: Snapshot, manifests: Manifests): Prediction {
  const today = evaluate(live);
  if (live.unreachable)
    return { ...today, existing: [], leftovers: [], isConcerned: objectsRead(manifests).length > 0 };

  const leftovers = leftoversOf(live, manifests);
  const future = overlay(live, manifests, leftovers);
  const now = timeOfApply(future);
  const after = evaluate(future, now);
  // Some verdicts rest on calls, so the cluster as it is must also be judged without them.
  const known = [...today.findings, ...evaluate(withoutCalls(live), now).findings];
  const isKnown = ({ id, rule, resource, severity, summary }: Finding): boolean =>
    findingsOn(known, resourceKey(resource)).some(
      (other) =>
        other.id === id &&
        isAtLeast(other.severity, severity) &&
        (!NAMES_ITS_FAULT.test(rule) || other.summary.includes(summary)),
    );

  const introduced = after.findings
    .filter((finding) => isFault(finding) && !isKnown(finding))
    .map((finding) => reworded(weighedAsAChange(finding, live, future), live, manifests, leftovers));
  const isBroken = ({ resource }: Leftover): boolean =>
    findingsOn(after.findings, resourceKey(resource)).some(
      (finding) =>
        /-(leaked|service-missing|port-missing)$/.test(finding.rule) && isAtLeast(finding.severity, 'medium'),
    );
  const findings = [
    ...manifests.crds.flatMap((update) => {
      const crd = crdNamed(live, update.metadata.name);
      return crd ? [...refusedUpdate(live, crd, update), ...invalidUpdate(live, crd, update)] : [];
    }),
    ...skippedSteps(live, manifests.workloads),
    ...leftovers
      .filter((leftover) => leftover.fate === 'leaks' && !isBroken(leftover))
      .map((leftover) => leakFinding(live, leftover)),
    ...introduced,
    ...uncalledSkews(live, future, manifests.workloads),
    // The manifests can cover what was not read, but the comparison is then unsound.
    ...today.findings.filter((finding) => !isFault(finding)),
    ...after.findings.filter((finding) => !isFault(finding)).map(asUnrecorded),
  ];
  return {
    ...after,
    status: today.status === 'audited' ? after.status : today.status,
    findings: unique(findings, ({ id }) => id).sort(worstFirst),
    existing: today.findings.filter(isFault),
    leftovers,
    isConcerned: findings.length + leftovers.length > 0 || touchesWhatIsCalled(manifests, live, future),
  };
}

/** A chart can make its CA as it is rendered, which is after a stored snapshot was taken. */
function timeOfApply(future: Snapshot): Date {
  const bundles = [
    ...listedTargets(future).map(({ clientConfig }) => clientConfig.caBundle),
    ...(ifRead(future.apiServices) ?? []).map(({ spec }) => spec.caBundle),
  ];
  return bundles
    .flatMap(parseBundle)
    .map(({ notBefore }) => notBefore)
    .filter((issued) => issued.getTime() <= Date.now())
    .reduce((latest, issued) => (issued > latest ? issued : latest), new Date(future.collectedAt));
}

function touchesWhatIsCalled(manifests: Manifests, live: Snapshot, future: Snapshot): boolean {
  const { mutating, validating, crds, apiServices, namespaces, workloads } = manifests;
  return (
    [mutating, validating, crds, apiServices].some((objects) => objects.length > 0) ||
    namespaces.some(({ metadata }) => namespaceOf(live, metadata.name) !== undefined) ||
    workloads.some((workload) => OPERATORS.some((operator) => isControllerOf(operator, workload))) ||
    future.backends.some((backend) => ifRead(backend.service) && backend !== backendNamed(live, backend))
  );
}

/** The others say what could not be looked at. */
export function isFault({ audit }: Finding): boolean {
  return audit !== 'reach';
}

/** An audit weighs a state, and a few states weigh differently at the moment that they are brought about. */
function weighedAsAChange(finding: Finding, live: Snapshot, future: Snapshot): Finding {
  // The upgrade that moves a storage version leaves the old one listed, and is right to.
  if (finding.rule === 'stored-version-blocks-upgrade') return { ...finding, severity: 'low' };
  if (finding.rule.endsWith('-version-skew') && finding.severity === 'low')
    return { ...finding, severity: 'medium' };
  if (finding.rule !== 'conversion-off') return finding;
  const [before, after] = [live, future].map((snapshot) => crdNamed(snapshot, finding.resource.name));
  if (!before || !after || !conversionWebhook(before)) return finding;
  const severity = staleVersions(after).length > 0 ? 'high' : 'medium';
  return isAtLeast(finding.severity, severity) ? finding : { ...finding, severity };
}

function leakFinding({ cluster }: Snapshot, { resource, why }: Leftover): Finding {
  const rule = 'webhook-will-leak';
  return {
    id: findingId(cluster.id, rule, resource),
    rule,
    audit: 'webhook',
    severity: 'medium',
    resource,
    summary: 'The new manifests drop it, and it will not be pruned.',
    cause: `The release no longer contains this, but it will stay. ${why}`,
    impact: 'If the new release does not serve its path, matching requests will fail.',
    evidence: [{ field: 'manifests', value: `no ${resource.kind} ${resource.name}` }],
    fix: {
      commands: [deleteCommand(resource)],
      advice: AFTER_THE_APPLY,
      verify: 'eks-webhook-auditor audit',
      lasting: 'Run preflight before each upgrade.',
    },
  };
}
