import { unique } from '../../../lists.ts';
import { productLine } from '../../../render/cause-group.ts';
import { durationInWords } from '../../../render/duration.ts';
import type { ReportedFinding } from '../model.ts';
import { findingState } from '../words.ts';
import { html, type Content, type Markup } from './markup.ts';
import { badge, cells, linkTo, placeInWords, placeOf, time, type Clusters } from './parts.ts';

export const HEADINGS = ['Cluster', 'Resource', 'Status', 'First seen', 'Last seen'];

/** The script filters by the data attributes, and words the cause's heading from those of the rows that remain. */
export function findingRow(finding: ReportedFinding, clusters: Clusters, rank: number): Markup {
  const { id, place, resource, severity, rule, summary, detail } = finding;
  const cluster = clusters.get(place.cluster ?? '');
  return html`<tr
    data-id="${id}"
    data-rank="${rank}"
    data-severity="${severity}"
    data-cluster="${cluster?.key}"
    data-account="${place.account}"
    data-place="${placeInWords(place, clusters)}"
    data-add-on="${detail?.product?.name}"
    data-release="${productLine(detail ? [detail] : [])}"
    data-status="${statusesOf(finding).join(' ')}"
    data-states="${statesOf(finding).join()}"
  >
    ${cells(
      html`<b>${cluster?.name ?? place.cluster}</b> <small>${placeOf(place)}</small>`,
      html`<details class="seen">
        <summary><code>${resource.name}</code> <small>${resource.kind} · ${rule}</small></summary>
        <p>${summary}</p>
        <dl>
          ${detail?.evidence.map(
            ({ field, value }) =>
              html`<dt>${field}</dt>
                <dd>${value}</dd>`,
          )}
        </dl>
      </details>`,
      html`${badge(severity)} ${statesOf(finding).join(', ')} ${remarks(finding)}
        <small><a href="${linkTo({ finding: id })}" title="Link to this finding">${id}</a></small>`,
      time(finding.firstSeen),
      time(finding.lastSeen),
    )}
  </tr>`;
}

/** What the finding is labelled. It can be both unverified and suppressed. */
export function statesOf(finding: ReportedFinding): string[] {
  const { status, change, suppressed } = finding;
  const state = findingState(finding);
  if (state === 'open' && change !== 'unchanged') return [change ?? state];
  return status === 'open' && suppressed !== undefined ? unique([state, 'suppressed']) : [state];
}

/** The choices of the Status filter that show it. */
function statusesOf({ status, change, suppressed }: ReportedFinding): string[] {
  return [
    status === 'open' ? 'open' : 'closed',
    (change === 'new' || change === 'worsened') && 'new',
    change === 'unverified' && change,
    status === 'open' && suppressed !== undefined && 'suppressed',
  ].filter((each) => each !== false);
}

function remarks({ change, suppressed, closedAt, secondsToResolve }: ReportedFinding): Content {
  return [
    change === 'unverified' && html`<small>Could not be checked again</small>`,
    suppressed !== undefined && html`<small>Suppressed: ${suppressed}</small>`,
    secondsToResolve !== undefined && html`<small>Took ${durationInWords(secondsToResolve * 1000)}</small>`,
    closedAt !== undefined && html`<small>Closed ${time(closedAt)}</small>`,
  ];
}
