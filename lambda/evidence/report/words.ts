import type { Fix } from '../../model/finding.ts';
import { fixInContext } from '../../render/context.ts';
import type { ReportedCluster, ReportedFinding, Stretch } from './model.ts';

/** The fix with commands that name their cluster. */
export function shownFix({ detail, place: { cluster } }: ReportedFinding): Fix | undefined {
  return detail && fixInContext(detail.fix, cluster === undefined ? undefined : { context: cluster });
}

export function noEvidenceInWords({ from, to }: Stretch): string {
  return `There is no evidence from ${minuteOf(from)} to ${minuteOf(to)} UTC.`;
}

/** One word for where a finding stands. */
export function findingState({ status, change, suppressed }: ReportedFinding): string {
  if (status !== 'open') return status;
  if (change === 'unverified') return change;
  return suppressed === undefined ? status : 'suppressed';
}

/** As in "94 audited, 2 unreachable". */
export function runsInWords(runs: ReportedCluster['runs']): string {
  return Object.entries(runs)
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
