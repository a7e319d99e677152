import { counted } from '../../../text.ts';
import type { Report } from '../model.ts';
import { minuteOf, noEvidenceInWords } from '../words.ts';
import { assuranceNotices } from './assurance.ts';
import { html, type Markup } from './markup.ts';

const MOST_PROBLEMS = 3;

/** What limits the report as a whole, which a reader must see before any cluster. */
export function notices(report: Report): Markup[] {
  const {
    noEvidence,
    problems,
    runs,
    missedRuns,
    unreached,
    warnings,
    asOf,
    headFrom,
    abridged,
    rechecks = [],
  } = report;
  const startedAt = asOf?.startedAt ?? '';
  const isOverdue = missedRuns.some(({ lastDue }) => lastDue > startedAt);
  const isBehind = problems.some(({ runId }) => asOf !== null && runId > asOf.runId);
  const unlisted = unreached.filter(({ lastSeen }) => lastSeen === startedAt).length;
  const rechecked = new Set(
    rechecks.flatMap(({ runId, clusters }) => (runId >= (asOf?.runId ?? '') ? clusters : [])),
  );
  const texts = [
    ...assuranceNotices(report),
    abridged !== undefined &&
      `This run has ${counted(abridged.findings, 'finding')} and ${counted(abridged.changes, 'configuration change')}. This page lists and counts at most ${abridged.rows} of each, the worst findings first. For all, use report --run ${abridged.runId}.`,
    noEvidence !== null && noEvidenceInWords(noEvidence),
    ...problems.slice(0, MOST_PROBLEMS).map(({ message }) => message),
    problems.length > MOST_PROBLEMS && `${counted(problems.length, 'file')} in all could not be used.`,
    runs.missed > 0 && `${counted(runs.missed, 'scheduled run was', 'scheduled runs were')} missed.`,
    (isOverdue || isBehind) &&
      `The fleet is shown as it was at ${minuteOf(startedAt)} UTC, and may have changed since.`,
    rechecked.size > 0 &&
      `${counted(rechecked.size, 'cluster is', 'clusters are')} shown as rechecked since this run, last by a partial run at ${minuteOf(rechecks[0]?.startedAt ?? startedAt)} UTC.`,
    unlisted > 0 &&
      `${counted(unlisted, 'account or region', 'accounts or regions')} could not be listed, so there may be clusters that this report does not know of.`,
    warnings.length > 0 && `The auditor gave ${counted(warnings.length, 'warning')} about itself.`,
    headFrom === 'newest-manifest' &&
      'No state could be read, so the newest manifest is taken as the last committed run.',
  ];
  return texts.flatMap((text) => (text === false ? [] : html`<li>${text}</li>`));
}
