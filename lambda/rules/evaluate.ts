import { groupBy, unique } from '../lists.ts';
import { unreadSources, type Snapshot } from '../snapshot/snapshot.ts';
import { worstFirst, type Resource } from './finding.ts';
import { SUITES } from './registry.ts';
import type { ClusterResult, Gap } from './result.ts';

/** A pure function of a snapshot and a clock, so a recorded snapshot replays exactly. */
export function evaluate(snapshot: Snapshot, now = new Date(snapshot.collectedAt)): ClusterResult {
  const judgements = SUITES.map((suite) => suite.judge({ snapshot, now }));
  const gaps = mergeGaps(judgements.flatMap((judgement) => judgement.gaps));
  const checked = groupBy(
    judgements.flatMap((judgement) => judgement.checked),
    ({ rule }) => rule,
  ).map((verdicts): [string, number] => [
    verdicts[0].rule,
    unique(verdicts, ({ resource }) => keyOf(resource)).length,
  ]);
  return {
    ...snapshot.cluster,
    status: statusOf(snapshot, gaps),
    collectedAt: snapshot.collectedAt,
    kubernetesVersion: snapshot.kubernetesVersion,
    findings: judgements.flatMap((judgement) => judgement.findings).sort(worstFirst),
    coverage: { checked: Object.fromEntries(checked), gaps },
  };
}

function statusOf(snapshot: Snapshot, gaps: Gap[]): ClusterResult['status'] {
  if (snapshot.unreachable) return 'unreachable';
  return unreadSources(snapshot).length > 0 || gaps.some(({ status }) => status === 'not-run')
    ? 'partial'
    : 'audited';
}

function mergeGaps(gaps: Gap[]): Gap[] {
  return groupBy(gaps, ({ resource, reason }) => `${keyOf(resource)} ${reason}`).map((same) => ({
    ...same[0],
    rules: unique(same.flatMap(({ rules }) => rules)),
  }));
}

function keyOf(resource: Resource | undefined): string {
  return resource ? `${resource.kind}/${resource.name}` : '';
}
