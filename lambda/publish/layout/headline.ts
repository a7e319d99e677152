import { unique } from '../../lists.ts';
import type { In, Digest, RunInfo } from '../../model/digest.ts';
import { worstFirst } from '../../model/finding.ts';
import type { Brief } from '../../model/ledger.ts';
import { endingOf, ENDINGS, severityCounts, tally } from '../../render/summary.ts';

export function hasNews({ raised, closed, isReminder }: Digest, { warnings }: RunInfo): boolean {
  return raised.length > 0 || closed.length > 0 || isReminder || warnings.length > 0;
}

/** As in "3 critical, 1 high, 2 resolved". */
export function changeCounts({ raised, closed, stillOpen, isReminder }: Digest): string {
  const counts = [
    severityCounts(raised.map(({ finding }) => finding)),
    tally(ENDINGS, closed.map(endingOf)),
    isReminder ? `${stillOpen.length} still open` : '',
  ];
  return counts.filter(Boolean).join(', ') || 'Auditor warning';
}

/** The counts, then the worst thing that there is to say, and where. */
export function headline(digest: Digest): string {
  const worst = worstOf(digest);
  if (!worst) return changeCounts(digest);
  const { summary, where, hasEnded } = worst;
  return `${changeCounts(digest)}. ${hasEnded ? 'Was: ' : ''}${where && `${where}: `}${summary}`;
}

/** News comes first, then a reminder, and only then what has ended. `where` is as in "prod and 39 more". */
export function worstOf(digest: Digest): { summary: string; where: string; hasEnded: boolean } | undefined {
  const raised = digest.raised.map(({ finding, cluster }) => ({ ...finding, cluster }));
  const lists: In<Brief & { cause?: string }>[][] = [
    raised,
    digest.isReminder ? digest.stillOpen : [],
    digest.closed,
  ];
  const items = lists.find((list) => list.length > 0) ?? [];
  const [worst] = items.toSorted(worstFirst);
  if (!worst) return undefined;
  const alike = items.filter(({ cause, summary }) => (cause ?? summary) === (worst.cause ?? worst.summary));
  const others = unique(alike, ({ cluster }) => cluster?.id).length - 1;
  // The summary of a finding about a cluster names it already.
  const name = worst.resource.kind === 'Cluster' && others === 0 ? '' : (worst.cluster?.name ?? '');
  return {
    summary: worst.summary,
    where: name && others > 0 ? `${name} and ${others} more` : name,
    hasEnded: items === digest.closed,
  };
}
