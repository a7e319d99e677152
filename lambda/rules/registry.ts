import { unique } from '../lists.ts';
import { apiServiceSubjects, apiServiceUnavailable } from './apiservice/unavailable.ts';
import { apiServiceUntrusted } from './apiservice/untrusted.ts';
import { conversionFailing } from './conversion/failing.ts';
import { conversionNotGranted } from './conversion/not-granted.ts';
import { conversionNotServed } from './conversion/not-served.ts';
import { conversionOff } from './conversion/off.ts';
import { crdUpdateRefused } from './conversion/update-refused.ts';
import { crdSubjects } from './crd-subject.ts';
import type { Audit, Resource } from './finding.ts';
import { judge, type Judgement } from './judge.ts';
import { operatorBlockingAnnotation } from './operator/blocking-annotation.ts';
import { operatorCrdMismatch } from './operator/crd-mismatch.ts';
import { operatorKubernetesUnsupported } from './operator/kubernetes-unsupported.ts';
import { operatorNextStep } from './operator/next-step.ts';
import { skipsStep } from './operator/skips-step.ts';
import { operatorSubjects } from './operator/subject.ts';
import { clusterPartial } from './reach/cluster-partial.ts';
import { clusterSubjects } from './reach/cluster-subject.ts';
import { clusterUnreachable } from './reach/cluster-unreachable.ts';
import { accountUnreachable, regionUnreachable } from './reach/scope-unreachable.ts';
import type { Context, RuleText, Suite } from './rule.ts';
import { storedVersionBlocksUpgrade } from './stored-versions/blocks-upgrade.ts';
import { managedFieldsStale } from './stored-versions/managed-fields.ts';
import { objectsStranded } from './stored-versions/objects-stranded.ts';
import { storedVersionStale } from './stored-versions/stale.ts';
import { storedVersionUnserved } from './stored-versions/unserved.ts';
import { updateRefused } from './stored-versions/update-refused.ts';
import { caEmpty } from './target/ca-empty.ts';
import { caExpired } from './target/ca-expired.ts';
import { caExpiring } from './target/ca-expiring.ts';
import { caNotYetValid } from './target/ca-not-yet-valid.ts';
import { caStale } from './target/ca-stale.ts';
import { caUnparsable } from './target/ca-unparsable.ts';
import { foreignPods } from './target/foreign-pods.ts';
import { kubeletPort } from './target/kubelet-port.ts';
import { noEndpoints } from './target/no-endpoints.ts';
import { portMissing } from './target/port-missing.ts';
import { serviceMissing } from './target/service-missing.ts';
import { serviceType } from './target/service-type.ts';
import { forAudit } from './target/target-rule.ts';
import { admissionTargets, conversionTargets } from './target/target.ts';
import { versionSkew } from './target/version-skew.ts';
import { callsFailing } from './webhook/calls-failing.ts';
import { gatesItself } from './webhook/gates-itself.ts';
import { gatesSystem } from './webhook/gates-system.ts';
import { leaked } from './webhook/leaked.ts';
import { protectionWeakened } from './webhook/protection-weakened.ts';
import { singleReplica } from './webhook/single-replica.ts';
import { slow } from './webhook/slow.ts';
import { stallsElection } from './webhook/stalls-election.ts';
import { willLeak } from './webhook/will-leak.ts';

interface RegisteredSuite {
  audit: Audit;
  rules: RuleText[];
  judge: (context: Context) => Generator<void, Judgement>;
}

function register<Subject extends { resource: Resource }>(suite: Suite<Subject>): RegisteredSuite {
  return { audit: suite.audit, rules: suite.chains.flat(), judge: (context) => judge(suite, context) };
}

// Each in the order in which a call would meet them.
const ROUTE = [serviceType, portMissing, kubeletPort, noEndpoints, foreignPods];
const TRUST = [caEmpty, caUnparsable, caExpired, caNotYetValid, caStale];

const ADMISSION_CAUSES = [leaked, serviceMissing, ...ROUTE, versionSkew, ...TRUST];
const ADMISSION_CHAINS = [
  [...ADMISSION_CAUSES, callsFailing(ADMISSION_CAUSES), caExpiring, slow],
  [gatesItself, gatesSystem, stallsElection, singleReplica],
  [willLeak],
].map((chain) => chain.map((rule) => forAudit('webhook', rule)));

const CONVERSION_CHAIN = [
  serviceMissing,
  versionSkew,
  conversionNotServed,
  ...ROUTE,
  ...TRUST,
  conversionFailing,
  caExpiring,
].map((rule) => forAudit('conversion', rule));

export const SUITES: readonly RegisteredSuite[] = [
  register({
    audit: 'webhook',
    subjects: (snapshot) => admissionTargets(snapshot, 'mutating'),
    chains: ADMISSION_CHAINS,
  }),
  register({
    audit: 'webhook',
    subjects: (snapshot) => admissionTargets(snapshot, 'validating'),
    chains: ADMISSION_CHAINS,
  }),
  register({
    audit: 'conversion',
    subjects: conversionTargets,
    chains: [CONVERSION_CHAIN, [conversionNotGranted]],
  }),
  register({ audit: 'conversion', subjects: crdSubjects, chains: [[conversionOff]] }),
  register({
    audit: 'stored-versions',
    subjects: crdSubjects,
    chains: [
      [storedVersionBlocksUpgrade, storedVersionUnserved, storedVersionStale],
      [objectsStranded],
      [managedFieldsStale],
    ],
  }),
  register({
    audit: 'apiservice',
    subjects: apiServiceSubjects,
    chains: [[apiServiceUnavailable, apiServiceUntrusted]],
  }),
  register({
    audit: 'operator',
    subjects: operatorSubjects,
    chains: [
      [operatorCrdMismatch],
      [operatorBlockingAnnotation],
      [operatorNextStep],
      [operatorKubernetesUnsupported],
    ],
  }),
  register({ audit: 'reach', subjects: clusterSubjects, chains: [[clusterUnreachable], [clusterPartial]] }),
];

export const RULES: readonly (RuleText & { audit: Audit })[] = unique(
  [
    ...SUITES.flatMap(({ audit, rules }) => rules.map((rule) => ({ ...rule, audit }))),
    { ...updateRefused, audit: 'stored-versions' as const },
    { ...crdUpdateRefused, audit: 'conversion' as const },
    { ...skipsStep, audit: 'operator' as const },
    { ...protectionWeakened, audit: 'webhook' as const },
    ...[accountUnreachable, regionUnreachable].map((rule) => ({ ...rule, audit: 'reach' as const })),
  ],
  ({ id }) => id,
);
