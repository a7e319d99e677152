import { CALL_ERRORS, type LogErrorKind } from '../../lambda/classify/call-errors.ts';
import type { RegisteredRule } from '../../lambda/evaluate/analysis/rule.ts';
import { RULES } from '../../lambda/evaluate/registry.ts';
import {
  isAtLeast,
  type FaultKind,
  type Finding,
  type Resource,
  type Severity,
} from '../../lambda/model/finding.ts';
import { configurationResource, crdResource } from '../../lambda/model/resources.ts';
import type { ClusterResult } from '../../lambda/model/result.ts';
import type { Snapshot } from '../../lambda/model/snapshot/snapshot.ts';
import { ifRead } from '../../lambda/model/snapshot/source.ts';
import type { Classification } from '../../lambda/classify/classification.ts';

export interface LiveCheck {
  /** `not-found`: the audit checked it and found no fault, so the lines may be history. */
  status: 'confirmed' | 'not-found' | 'not-tested';
  findings: Finding[];
}

const FAILS_CALLS: FaultKind[] = ['outage', 'dangling', 'leftover'];

/** No rule sees these, so the audit's silence would prove nothing. */
const UNSEEN: LogErrorKind[] = [
  'update-fight',
  'add-on',
  'cannot-serve',
  'read-timeout',
  'version-not-served',
];
const THRESHOLDS: Partial<Record<LogErrorKind, Severity>> = {
  // A stale stored version is low until an update meets it, and this update has.
  'stored-version-refused': 'low',
  // A webhook whose failure lets requests through does not explain one that was refused.
  'request-timeout': 'critical',
};

/** What a live audit says of one verdict. */
export function checkLive(
  classification: Classification,
  snapshot: Snapshot,
  result: ClusterResult,
): LiveCheck {
  if (snapshot.unreachable || UNSEEN.includes(classification.kind))
    return { status: 'not-tested', findings: [] };
  const resources = resourcesNamed(classification, snapshot);
  const isAbout = (resource: Resource | undefined): boolean =>
    !resources ||
    !resource ||
    resources.some(({ kind, name }) => kind === resource.kind && name === resource.name);
  const rules = new Map(
    rulesBehind(classification.kind, resources !== undefined).map((rule) => [rule.id, rule]),
  );
  const threshold = THRESHOLDS[classification.kind] ?? 'medium';

  const findings = result.findings.filter(
    ({ rule, resource, severity }) => rules.has(rule) && isAbout(resource) && isAtLeast(severity, threshold),
  );
  if (findings.length > 0) return { status: 'confirmed', findings };
  const isUnsure =
    result.coverage.gaps.some((gap) => isAbout(gap.resource) && gap.rules.some((rule) => rules.has(rule))) ||
    result.findings.some(({ rule, resource }) => rules.get(rule)?.restsOnCalls && isAbout(resource));
  return { status: isUnsure ? 'not-tested' : 'not-found', findings: [] };
}

/** Where the objects can show a fault, only their rules count: the counters keep failures after a fix. */
function rulesBehind(error: LogErrorKind, namesAResource: boolean): RegisteredRule[] {
  const answering = (kind: LogErrorKind): RegisteredRule[] =>
    RULES.filter(({ answers }) => answers?.includes(kind));
  if (answering(error).length > 0) return answering(error);
  if (namesAResource || error === 'handshake-closed')
    return RULES.filter(
      ({ audit, kind }) => (audit === 'webhook' || audit === 'conversion') && FAILS_CALLS.includes(kind),
    );
  // A message that names nothing is confirmed only by a fault of its own sort.
  return answering(
    CALL_ERRORS.some(({ kind, isTls }) => kind === error && isTls) ? 'unnamed-tls-error' : 'unnamed-error',
  );
}

/** Undefined when the message names nothing. */
function resourcesNamed(
  { webhook, configuration, crd, groupKind, apiService }: Classification,
  snapshot: Snapshot,
): Resource[] | undefined {
  if ([webhook, configuration, crd, groupKind, apiService].every((name) => name === undefined))
    return undefined;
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
    ...(ifRead(snapshot.apiServices) ?? [])
      .filter(({ metadata: { name } }) => name === apiService || name.replace(/^[^.]+\./, '') === apiService)
      .map(({ metadata: { name } }): Resource => ({ kind: 'APIService', name })),
  ];
}
