import { groupBy, unique, type NonEmpty } from '../../../lists.ts';
import { productLine } from '../../../render/cause-group.ts';
import { contextNote } from '../../../render/context.ts';
import { textsOf } from '../../../render/fix-blocks.ts';
import { counted } from '../../../text.ts';
import type { Report, ReportedFinding } from '../model.ts';
import { causeOf, shownFix } from '../words.ts';
import { filters } from './filters.ts';
import { findingRow, HEADINGS, statesOf } from './finding-row.ts';
import { fixes } from './fixes.ts';
import { html, type Markup } from './markup.ts';
import { badge, placeInWords, table, type Clusters } from './parts.ts';

const MOST_IMPACTS = 3;

type Group = NonEmpty<ReportedFinding & { rank: number }>;

export function findings(report: Report, clusters: Clusters): Markup {
  const tier = ({ status, suppressed }: ReportedFinding): number =>
    status !== 'open' ? 2 : Number(suppressed !== undefined);
  const groups = groupBy(
    report.findings.toSorted((a, b) => tier(a) - tier(b)).map((finding, rank) => ({ ...finding, rank })),
    (finding) => `${String(finding.status === 'open')} ${causeOf(finding)}`,
  );
  const fixTexts = report.findings
    .filter(({ status }) => status === 'open')
    .flatMap((finding) => shownFix(finding) ?? [])
    .flatMap(textsOf);
  return html`<section id="findings">
    <h2>Findings <small id="shown" role="status">${counted(report.findings.length, 'finding')}</small></h2>
    ${filters(report.findings, clusters)}
    <div id="picked"></div>
    <div id="causes">${groups.map((group) => cause(group, clusters))}</div>
    <p id="none" class="empty" ${groups.length > 0 && html`hidden`}>No finding to show.</p>
    ${contextNote(fixTexts).map((note) => html`<p id="contexts"><small>${note}</small></p>`)}
  </section>`;
}

function cause(group: Group, clusters: Clusters): Markup {
  const [worst] = group;
  const isOpen = worst.status === 'open';
  const addOns = productLine(group.flatMap(({ detail }) => detail ?? []));
  return html`<details class="cause ${isOpen ? '' : 'closed'}" ${isOpen && worst.rank === 0 && html`open`}>
    <summary>
      ${badge(worst.severity)}
      <h3>${causeOf(worst)}</h3>
      ${chips(group)}
      <small class="where">${where(group, clusters)}</small>
    </summary>
    <div class="body">
      ${addOns.map((line) => html`<p class="add-ons">Add-on: ${line}</p>`)} ${isOpen && impacts(group)}
      ${table(
        HEADINGS,
        group.map((finding) => findingRow(finding, clusters, finding.rank)),
      )}
      <button class="more" type="button" hidden></button>
      ${isOpen && fixes(group, clusters)}
    </div>
  </details>`;
}

/** A state that only some of the findings have says how many. */
function chips(group: Group): Markup[] {
  const states = group.flatMap(statesOf).filter((state) => state !== 'open');
  return groupBy(states, (state) => state).map((same) => {
    const share = same.length < group.length ? `${same.length} of ${group.length} ` : '';
    return html`<span class="chip ${same[0]}" data-state="${same[0]}">${share}${same[0]}</span>`;
  });
}

function where(group: Group, clusters: Clusters): string {
  const [{ place }] = group;
  const { length } = unique(group, (finding) => JSON.stringify(finding.place));
  if (length === 1) return clusters.get(place.cluster ?? '')?.name ?? placeInWords(place, clusters);
  if (place.cluster !== undefined) return counted(length, 'cluster');
  return counted(length, place.region === undefined ? 'account' : 'region');
}

/** All are in the page, since a filter may leave any of them. */
function impacts(group: Group): Markup {
  const stated = group.flatMap(({ id, detail }) => (detail ? { id, impact: detail.impact } : []));
  return html`<div class="impacts" data-most="${MOST_IMPACTS}">
    ${groupBy(stated, ({ impact }) => impact).map(
      (same, index) =>
        html`<p data-for="${same.map(({ id }) => id).join(' ')}" ${index >= MOST_IMPACTS && html`hidden`}>
          ${same[0].impact}
        </p>`,
    )}
  </div>`;
}
