import { advance } from '../../../../lambda/compare/advance.ts';
import { configSchema } from '../../../../lambda/config/config.ts';
import { findingId } from '../../../../lambda/evaluate/analysis/build-finding.ts';
import { scopeFinding, unlistedIn } from '../../../../lambda/evaluate/rules/reach/scope-unreachable.ts';
import { runIdAt, STATE_KEY } from '../../../../lambda/evidence/layout.ts';
import { writeRun } from '../../../../lambda/evidence/write-run.ts';
import type { Finding } from '../../../../lambda/model/finding.ts';
import { EMPTY_LEDGER } from '../../../../lambda/model/ledger.ts';
import type { ClusterResult } from '../../../../lambda/model/result.ts';
import type { RunReport } from '../../../../lambda/model/run-report.ts';
import type { Scope } from '../../../../lambda/model/scope.ts';
import type { State } from '../../../../lambda/model/state.ts';
import { folderStore } from '../../../../lambda/store/folder-store.ts';

export const ACCOUNT = '111111111111';
export const RULE = 'webhook-no-endpoints';
export const SCALE_UP = 'kubectl scale deployment/policy -n policy --replicas=1';

const FAULT: Omit<Finding, 'id'> = {
  rule: RULE,
  audit: 'webhook',
  severity: 'critical',
  resource: { kind: 'ValidatingWebhookConfiguration', name: 'policy' },
  summary: 'Service policy/policy has no endpoints.',
  cause: 'Deployment policy/policy is scaled to zero.',
  impact: 'Requests to create pods are refused.',
  evidence: [{ field: 'spec.replicas', value: '0' }],
  fix: { commands: [SCALE_UP], verify: 'kubectl get endpointslices -n policy', lasting: 'Run two replicas.' },
};

export function cluster(
  name: string,
  faults: Partial<Finding>[] = [],
  rest: Partial<ClusterResult> = {},
): ClusterResult {
  const { account = ACCOUNT, region = 'us-east-1' } = rest;
  const id = `arn:aws:eks:${region}:${account}:cluster/${name}`;
  const findings = faults
    .map((fault) => ({ ...FAULT, ...fault }))
    .map((fault) => ({ ...fault, id: findingId(id, fault.rule, fault.resource) }));
  const coverage = { checked: { [RULE]: 1 }, gaps: [] };
  return { id, name, account, region, status: 'audited', collectedAt: '', findings, coverage, ...rest };
}

export function unreachable(name: string, rest: Partial<ClusterResult> = {}) {
  const fault: Partial<Finding> = {
    rule: 'cluster-unreachable',
    audit: 'reach',
    severity: 'high',
    resource: { kind: 'Cluster', name },
    cause: 'The endpoint did not answer.',
    fix: { ...FAULT.fix, commands: [], advice: 'Open a network path.' },
  };
  const gaps = [{ rules: [RULE], status: 'not-run' as const, reason: 'could not reach the cluster' }];
  return cluster(name, [fault], { status: 'unreachable', coverage: { checked: {}, gaps }, ...rest });
}

interface RunOptions extends Partial<Scope>, Partial<Pick<RunReport, 'configurationChanges' | 'warnings'>> {
  config?: object;
  /** Writes the evidence but not the state. */
  losesRace?: boolean;
}

/** A store that the real drift logic and evidence writer fill, from results made up for the test. */
export function storedFleet(folder: string) {
  const store = folderStore(folder);
  let state: State = { schemaVersion: 1, head: null, ledger: EMPTY_LEDGER, outbox: [] };
  let version: string | undefined;

  async function run(time: string, clusters: ClusterResult[], options: RunOptions = {}) {
    const { failures = [], excluded = [], configurationChanges = [], warnings = [] } = options;
    const config = configSchema.parse({ name: 'test-fleet', ...options.config });
    const startedAt = new Date(time).toISOString();
    const scope = { listed: [{ account: ACCOUNT, region: 'us-east-1' }], failures, excluded };
    const facts = {
      startedAt,
      scope,
      unlisted: unlistedIn(scope),
      clusters,
      lastRead: new Map(),
      weakened: [],
    };
    const { ledger, closed, suppressions } = advance(state.ledger, facts, config);
    const report: RunReport = {
      ...{ schemaVersion: 1, runId: runIdAt(new Date(time)), startedAt, toolVersion: '0.1.0' },
      ...{
        fleet: config.name,
        scheduleMinutes: config.scheduleMinutes,
        scopeFindings: failures.map(scopeFinding),
      },
      ...{ scope, clusters, ledger, closed, suppressions, configurationChanges, warnings },
    };
    const evidence = { report, snapshots: [], previous: state.head, retentionDays: config.retentionDays };
    const { head, reportKey } = await writeRun(store, evidence, undefined);
    if (!options.losesRace) {
      state = { ...state, head, ledger };
      version = await store.put(STATE_KEY, JSON.stringify(state), version);
    }
    return { runId: head.runId, reportFile: store.locate(reportKey), manifestFile: store.locate(head.key) };
  }
  return { folder, store, stateStore: store, run };
}

/** Mostly healthy, over eight accounts, with every kind of trouble somewhere. */
export function largeFleet(size: number) {
  return Array.from({ length: size }, (_, index) => {
    const name = `${['web', 'batch', 'data', 'edge', 'ml'][index % 5]}-${index}`;
    const place = { account: String((index % 8) + 1).repeat(12) };
    if (index % 53 === 7) return unreachable(name, place);
    if (index % 97 === 3) return cluster(name, [{}], place);
    if (index % 41 === 5)
      return cluster(name, [{ severity: 'high', cause: 'The caBundle has expired.' }], place);
    if (index % 19 === 2)
      return cluster(name, [{ severity: 'medium', cause: 'v1alpha1 is still stored.' }], place);
    return cluster(name, [], { ...place, status: index % 101 === 9 ? 'partial' : 'audited' });
  });
}
