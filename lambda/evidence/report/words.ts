import type { Fix } from '../../model/finding.ts';
import { fixInContext } from '../../render/context.ts';
import { endingOf, LOG_ONLY } from '../../render/summary.ts';
import type { ReportedCluster, ReportedFinding, Stretch } from './model.ts';

/** The fix with commands that name their cluster. */
export function shownFix({ detail, place: { cluster } }: ReportedFinding): Fix | undefined {
  return detail && fixInContext(detail.fix, cluster === undefined ? undefined : { context: cluster });
}

export function causeOf({ detail, summary }: ReportedFinding): string {
  return detail?.cause ?? summary;
}

export function noEvidenceInWords({ from, to }: Stretch): string {
  return `There is no evidence from ${minuteOf(from)} to ${minuteOf(to)} UTC.`;
}

/** Where a finding stands. */
export function findingState({ status, noLongerSeen, change, suppressed }: ReportedFinding): string {
  if (status !== 'open') return endingOf({ outcome: status, noLongerSeen });
  if (change === 'unverified') return change;
  return suppressed === undefined ? status : 'suppressed';
}

/** As in "94 audited, 2 unreachable". */
export function runsInWords({
  runs,
  logOnlyRuns = 0,
}: Pick<ReportedCluster, 'runs' | 'logOnlyRuns'>): string {
  return Object.entries({ ...runs, unreachable: runs.unreachable - logOnlyRuns, [LOG_ONLY]: logOnlyRuns })
    .flatMap(([status, count]) => (count > 0 ? `${count} ${status}` : []))
    .join(', ');
}

/** Each rule, with how many resources it judged. */
export function checksInWords(checked: ReportedCluster['coverage']['checked']): string {
  return Object.entries(checked)
    .map(([rule, count]) => `${rule} (${count})`)
    .join(', ');
}

/** As in "2027-01-31 08:15". */
export function minuteOf(time: string): string {
  return time.slice(0, 16).replace('T', ' ');
}
