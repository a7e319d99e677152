import { isAtLeast, type Finding, type Resource } from '../../lambda/model/finding.ts';
import { configurationResource, crdResource } from '../../lambda/model/resources.ts';
import type { ClusterResult } from '../../lambda/model/result.ts';
import type { Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { ifRead } from '../../lambda/model/snapshot/source.ts';
import type { Classification } from './classify.ts';

export interface LiveCheck {
  /** `not-found`: the audit checked it and found no fault, so the lines may be history. */
  status: 'confirmed' | 'not-found' | 'not-tested';
  findings: Finding[];
}

/** Faults that the objects show. The counters are no guide to these, as they keep failures after a mend. */
const RULES_BEHIND: Record<string, RegExp> = {
  'service-not-found': /-service-missing|leaked/,
  'port-not-found': /-port-missing|leaked|not-served|version-skew/,
  'unsupported-service-type': /-service-type/,
  'no-endpoints': /-no-endpoints|leaked/,
  'ca-unparsable': /-ca-unparsable|leaked/,
  // A write that is lost for good leaves the caBundle empty or old.
  'update-conflict': /-ca-(empty|unparsable|stale|expired)|version-skew/,
  'objects-stranded': /objects-stranded/,
  'managed-fields-stale': /managed-fields/,
  'stored-version-refused': /^stored-version-/,
};
const CALL_FAULTS = /^(webhook|conversion)-(?!gates|stalls|single|will|slow|probe|off|ca-expiring)/;
/** A message that names nothing, such as a handshake error, is confirmed only by a fault of its own sort. */
const UNNAMED: [kinds: RegExp, rules: RegExp][] = [
  [/certificate|authority|tls/, /-ca-(?!expiring)|leaked|failing|version-skew|kubelet-port/],
  [/^(?!handshake-closed|update-)/, /failing|leaked|foreign-pods|not-served/],
];

/** What a live audit says of one verdict. */
export function checkLive(
  classification: Classification,
  snapshot: Snapshot,
  result: ClusterResult,
): LiveCheck {
  // No rule sees who writes a configuration, so the audit's silence would prove nothing.
  if (snapshot.unreachable || classification.kind === 'update-fight')
    return { status: 'not-tested', findings: [] };
  const resources = resourcesNamed(classification, snapshot);
  const isAbout = (resource: Resource | undefined): boolean =>
    !resources ||
    !resource ||
    resources.some(({ kind, name }) => kind === resource.kind && name === resource.name);
  const rules =
    RULES_BEHIND[classification.kind] ??
    (resources ? undefined : UNNAMED.find(([kinds]) => kinds.test(classification.kind))?.[1]) ??
    CALL_FAULTS;
  // A stale stored version is low until an update meets it, and this update has.
  const threshold = classification.kind === 'stored-version-refused' ? 'low' : 'medium';

  const findings = result.findings.filter(
    ({ rule, resource, severity }) => rules.test(rule) && isAbout(resource) && isAtLeast(severity, threshold),
  );
  if (findings.length > 0) return { status: 'confirmed', findings };
  const isUnsure =
    result.coverage.gaps.some((gap) => isAbout(gap.resource) && gap.rules.some((rule) => rules.test(rule))) ||
    result.findings.some(
      ({ rule, resource }) => rule.endsWith('-failing') && rules.test(rule) && isAbout(resource),
    );
  return { status: isUnsure ? 'not-tested' : 'not-found', findings: [] };
}

/** Undefined when the message names nothing. */
function resourcesNamed(
  { webhook, configuration, crd, groupKind }: Classification,
  snapshot: Snapshot,
): Resource[] | undefined {
  if ([webhook, configuration, crd, groupKind].every((name) => name === undefined)) return undefined;
  return [
    ...(['mutating', 'validating'] as const).flatMap((type) =>
      (ifRead(snapshot[type]) ?? [])
        .filter(
          ({ metadata, webhooks }) =>
            metadata.name === configuration || webhooks.some(({ name }) => name === webhook),
        )
        .map(({ metadata }) => configurationResource(type, metadata.name)),
    ),
    ...(ifRead(snapshot.crds) ?? [])
      .filter(
        ({ metadata, spec }) => metadata.name === crd || `${spec.names.kind}.${spec.group}` === groupKind,
      )
      .map(crdResource),
  ];
}
