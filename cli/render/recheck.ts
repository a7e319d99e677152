import { isAtLeast, worstFirst } from '../../lambda/model/finding.ts';
import type { Closed, Tracked } from '../../lambda/model/ledger.ts';
import type { RunReport } from '../../lambda/model/run-report.ts';
import { endingOf, fleetSummary } from '../../lambda/render/summary.ts';
import { oneLine } from '../../lambda/text.ts';

/** For each rechecked cluster: what ended, what began and what is still open. */
export function renderRecheck({
  clusters,
  ledger,
  closed,
  configurationChanges,
  recheck,
  warnings,
}: RunReport): string[] {
  const line = (what: string, { severity, id, summary }: Tracked | Closed): string =>
    `  ${what.padEnd(10)}  ${severity.padEnd(8)}  ${oneLine(`${id} ${summary}`)}`;
  const sections = clusters.flatMap(({ id }) => {
    const isHere = ({ place }: Tracked | Closed): boolean => place.cluster === id;
    const lines = [
      ...closed.filter(isHere).map((each) => line(endingOf(each), each)),
      ...ledger.open
        .filter((each) => isHere(each) && (each.change !== 'unchanged' || isAtLeast(each.severity, 'medium')))
        .sort(worstFirst)
        .map((each) => line(each.change === 'unchanged' ? 'still open' : each.change, each)),
      ...configurationChanges
        .filter(({ cluster }) => cluster === id)
        .map(
          ({ resource, change, detail }) =>
            `  changed     ${oneLine(`${resource.name}: ${change} ${detail}`)}`,
        ),
    ];
    return [
      oneLine(id),
      ...(lines.length > 0 ? lines : ['  No finding changed, and none above low is open.']),
    ];
  });
  const missed = (recheck?.missed ?? []).map(
    ({ cluster, reason }) => `${cluster} was not rechecked: ${reason}`,
  );
  return [
    ...(clusters.length > 0 ? [fleetSummary(clusters)] : []),
    ...sections,
    ...[...missed, ...warnings].map(oneLine),
  ];
}
