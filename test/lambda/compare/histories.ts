import fc from 'fast-check';
import type { RunFacts } from '../../../lambda/compare/advance.ts';
import { configSchema } from '../../../lambda/config/config.ts';
import { findingId } from '../../../lambda/evaluate/analysis/build-finding.ts';
import { unlistedIn } from '../../../lambda/evaluate/rules/reach/scope-unreachable.ts';
import type { Finding, Severity } from '../../../lambda/model/finding.ts';
import type { ClusterResult } from '../../../lambda/model/result.ts';
import { unreachableSnapshot } from '../../../lambda/model/snapshot/snapshot.ts';
import { NOW } from '../evaluate/build-snapshot.ts';
import { evaluate } from '../evaluate/with-shipped.ts';
import { atHour, withFaults } from '../job/staged-job.ts';

const TOPIC = 'arn:aws:sns:us-east-1:111111111111:alerts';
const ACCOUNTS = ['111111111111', '222222222222'];
const region = 'us-east-1';

export const CLUSTERS = [
  { id: 'a', name: 'a', account: ACCOUNTS[0], region, tags: { team: 'red' } },
  { id: 'b', name: 'b', account: ACCOUNTS[0], region, tags: { team: 'blue' } },
  { id: 'c', name: 'c', account: ACCOUNTS[1], region, tags: { team: 'red' } },
];
export const FAULTS = ['one', 'two'];

const [TEMPLATE] = evaluate(withFaults('one')).findings;
const UNREACHABLE = CLUSTERS.map((cluster) =>
  evaluate(unreachableSnapshot(cluster, { reason: 'timeout', error: 'no answer' }, NOW)),
);

const exactly = <Value>(each: fc.Arbitrary<Value>, length: number) =>
  fc.array(each, { minLength: length, maxLength: length });

/** The truth about the fleet at one run. A partial cluster hides its first fault, and a blind one hides both. */
export const worldArbitrary = fc.record({
  clusters: exactly(
    fc.record({
      state: fc.constantFrom(
        'whole',
        'whole',
        'whole',
        'partial',
        'blind',
        'unreachable',
        'undescribed',
        'deleted',
      ),
      faults: exactly(
        fc.constantFrom<Severity | undefined>(undefined, 'low', 'medium', 'high', 'critical'),
        FAULTS.length,
      ),
    }),
    CLUSTERS.length,
  ),
  listings: exactly(
    fc.constantFrom('listed', 'listed', 'listed', 'listed', 'no-role', 'no-region'),
    ACCOUNTS.length,
  ),
  suppressed: fc.constantFrom(undefined, undefined, ...FAULTS),
});

export type World = typeof worldArbitrary extends fc.Arbitrary<infer Value> ? Value : never;

export const HEALED: World = {
  clusters: CLUSTERS.map(() => ({ state: 'whole', faults: [undefined, undefined] })),
  listings: ['listed', 'listed'],
  suppressed: undefined,
};

export const isListed = (world: World, account: string | undefined) =>
  world.listings[ACCOUNTS.indexOf(account ?? '')] === 'listed';

const BASE = configSchema.parse({
  eventsTopicArn: TOPIC,
  routes: [
    { name: 'red', tags: { team: 'red' }, topicArn: TOPIC },
    { name: 'patient', accounts: [ACCOUNTS[0]], afterRuns: 3, alertAt: 'high', topicArn: TOPIC },
  ],
});

export function configOf({ suppressed }: World) {
  const suppressions = FAULTS.map((resource) => ({
    resource,
    reason: 'planned',
    expires: resource === suppressed ? '2999-01-01' : '2000-01-01',
  }));
  return { ...BASE, suppressions };
}

export function factsOf(world: World, hour: number): RunFacts {
  const failures = ACCOUNTS.flatMap((account, index) =>
    isListed(world, account)
      ? []
      : {
          account,
          region: world.listings[index] === 'no-region' ? region : undefined,
          code: 'Error',
          error: 'failed',
        },
  );
  const listed = ACCOUNTS.filter((account) => isListed(world, account)).map((account) => ({
    account,
    region,
  }));
  return {
    startedAt: atHour(hour).toISOString(),
    scope: { listed, failures, excluded: [] },
    unlisted: unlistedIn({ failures }),
    clusters: CLUSTERS.flatMap(({ account }, index) =>
      isListed(world, account) ? resultOf(world, index) : [],
    ),
    lastRead: new Map(),
    weakened: [],
  };
}

function resultOf(world: World, index: number): ClusterResult[] {
  const { state, faults } = world.clusters[index];
  if (state === 'deleted') return [];
  if (state === 'unreachable') return [UNREACHABLE[index]];
  if (state === 'undescribed') return [{ ...UNREACHABLE[index], tags: undefined }];
  const resourceOf = (slot: number) => ({ ...TEMPLATE.resource, name: FAULTS[slot] });
  const findings = faults.flatMap((severity, slot): Finding[] => {
    if (!severity || state === 'blind' || (state === 'partial' && slot === 0)) return [];
    const resource = resourceOf(slot);
    return [{ ...TEMPLATE, id: findingId(CLUSTERS[index].id, TEMPLATE.rule, resource), resource, severity }];
  });
  const resource = state === 'partial' ? resourceOf(0) : undefined;
  const gap = { rules: [TEMPLATE.rule], resource, status: 'not-run', reason: 'forbidden' } as const;
  const gaps = state === 'whole' ? [] : [{ ...gap, rules: [...gap.rules] }];
  const status = state === 'whole' ? 'audited' : 'partial';
  return [{ ...UNREACHABLE[index], status, findings, coverage: { checked: {}, gaps } }];
}
