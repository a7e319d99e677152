import { conversionFailing } from './conversion/failing.ts';
import { conversionNotGranted } from './conversion/not-granted.ts';
import { crdSubjects } from './crd-subject.ts';
import type { Audit, Resource } from './finding.ts';
import { judge, type Judgement } from './judge.ts';
import { clusterPartial } from './reach/cluster-partial.ts';
import { clusterSubjects } from './reach/cluster-subject.ts';
import { clusterUnreachable } from './reach/cluster-unreachable.ts';
import { accountUnreachable, regionUnreachable } from './reach/scope-unreachable.ts';
import type { Context, RuleText, Suite } from './rule.ts';
import { storedVersionStale } from './stored-versions/stale.ts';
import { storedVersionUnserved } from './stored-versions/unserved.ts';
import { caEmpty } from './target/ca-empty.ts';
import { caExpired } from './target/ca-expired.ts';
import { caExpiring } from './target/ca-expiring.ts';
import { caNotYetValid } from './target/ca-not-yet-valid.ts';
import { caUnparsable } from './target/ca-unparsable.ts';
import { noEndpoints } from './target/no-endpoints.ts';
import { portMissing } from './target/port-missing.ts';
import { serviceMissing } from './target/service-missing.ts';
import { serviceType } from './target/service-type.ts';
import { forAudit } from './target/target-rule.ts';
import { admissionTargets, conversionTargets } from './target/target.ts';
import { unique } from '../lists.ts';

interface RegisteredSuite {
  audit: Audit;
  rules: RuleText[];
  judge: (context: Context) => Judgement;
}

function register<Subject extends { resource: Resource }>(suite: Suite<Subject>): RegisteredSuite {
  return { audit: suite.audit, rules: suite.chains.flat(), judge: (context) => judge(suite, context) };
}

// In the order in which a call would meet them.
const REACHING_THE_TARGET = [
  serviceMissing,
  serviceType,
  portMissing,
  noEndpoints,
  caEmpty,
  caUnparsable,
  caExpired,
  caNotYetValid,
];

const ADMISSION_CHAINS = [[...REACHING_THE_TARGET, caExpiring].map((rule) => forAudit('webhook', rule))];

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
    chains: [
      [...REACHING_THE_TARGET, conversionFailing, caExpiring].map((rule) => forAudit('conversion', rule)),
      [conversionNotGranted],
    ],
  }),
  register({
    audit: 'stored-versions',
    subjects: crdSubjects,
    chains: [[storedVersionUnserved, storedVersionStale]],
  }),
  register({ audit: 'reach', subjects: clusterSubjects, chains: [[clusterUnreachable], [clusterPartial]] }),
];

export const RULES: readonly (RuleText & { audit: Audit })[] = unique(
  [
    ...SUITES.flatMap(({ audit, rules }) => rules.map((rule) => ({ ...rule, audit }))),
    ...[accountUnreachable, regionUnreachable].map((rule) => ({ ...rule, audit: 'reach' as const })),
  ],
  ({ id }) => id,
);
