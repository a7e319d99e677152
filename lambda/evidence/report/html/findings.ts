import { groupBy, unique, type NonEmpty } from '../../../lists.ts';
import { SEVERITIES } from '../../../model/finding.ts';
import { productLine } from '../../../render/cause-group.ts';
import { contextNote } from '../../../render/context.ts';
import { durationInWords } from '../../../render/duration.ts';
import { textsOf } from '../../../render/fix-blocks.ts';
import { counted } from '../../../text.ts';
import type { Report, ReportedFinding } from '../model.ts';
import { findingState, shownFix } from '../words.ts';
import { fixes } from './fixes.ts';
import { html, type Content, type Markup } from './markup.ts';
import { badge, cells, LOOKS, placeOf, table, time, type Clusters } from './parts.ts';

const OPEN_AT_FIRST = 1;
const STATUSES = {
  open: 'Open',
  new: 'New or worsened',
  unverified: 'Unverified',
  suppressed: 'Suppressed',
  closed: 'Closed',
};

export function findings(report: Report, clusters: Clusters): Markup {
  const rank = ({ status, suppressed }: ReportedFinding): number =>
    status !== 'open' ? 2 : Number(suppressed !== undefined);
  const groups = groupBy(
    report.findings.toSorted((a, b) => rank(a) - rank(b)),
    (finding) => `${String(finding.status === 'open')} ${causeOf(finding)}`,
  );
  const byName = [...clusters.values()].sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const fixTexts = report.findings
    .filter(({ status }) => status === 'open')
    .flatMap((finding) => shownFix(finding) ?? [])
    .flatMap(textsOf);
  return html`<section id="findings">
    <h2>Findings <small id="shown" role="status">${counted(report.findings.length, 'finding')}</small></h2>
    <form id="filters" role="search" hidden>
      <label>Search <input type="search" name="text" placeholder="Cause, rule, resource, account" /></label>
      ${select(
        'Severity',
        SEVERITIES.map((severity) => [severity, LOOKS[severity].label]),
      )}
      ${select(
        'Cluster',
        byName.map((cluster) => [cluster.key, `${cluster.name} (${placeOf(cluster)})`]),
      )}
      ${select('Status', Object.entries(STATUSES))}
      <button type="reset">Clear</button>
    </form>
    <div id="picked"></div>
    ${groups.map((group, index) => cause(group, clusters, index < OPEN_AT_FIRST))}
    <p id="none" class="empty" ${groups.length > 0 && html`hidden`}>No finding to show.</p>
    ${contextNote(fixTexts).map((note) => html`<p id="contexts"><small>${note}</small></p>`)}
  </section>`;
}

function select(label: string, options: [string | number, string][]): Markup {
  return html`<label
    >${label}<select name="${label.toLowerCase()}">
      <option value="">All</option>
      ${options.map(([value, text]) => html`<option value="${value}">${text}</option>`)}
    </select></label
  >`;
}

function causeOf({ detail, summary }: ReportedFinding): string {
  return detail?.cause ?? summary;
}

function cause(group: NonEmpty<ReportedFinding>, clusters: Clusters, isExpanded: boolean): Markup {
  const [worst] = group;
  const isOpen = worst.status === 'open';
  const places = unique(group.map(({ place }) => clusters.get(place.cluster ?? '') ?? placeOf(place)));
  const [only] = places;
  const where =
    places.length > 1 ? counted(places.length, 'cluster') : typeof only === 'object' ? only.name : only;
  const states = unique(group.map(stateOf)).filter((state) => state !== 'open');
  const impacts = unique(group.flatMap(({ detail }) => detail?.impact ?? [])).slice(0, 3);
  return html`<details class="cause ${isOpen ? '' : 'closed'}" ${isExpanded && isOpen && html`open`}>
    <summary>
      ${badge(worst.severity)}
      <h3>${causeOf(worst)}</h3>
      ${states.map((state) => html`<span class="chip ${state}">${state}</span>`)}
      <small class="where">${where}</small>
    </summary>
    <div class="body">
      ${productLine(group.flatMap(({ detail }) => detail ?? [])).map((line) => html`<p>Add-on: ${line}</p>`)}
      ${isOpen && impacts.map((impact) => html`<p class="impact">${impact}</p>`)}
      ${table(
        ['Cluster', 'Resource', 'Status', 'First seen', 'Last seen'],
        group.map((finding) => row(finding, clusters)),
      )}
      <button class="more" type="button" hidden></button>
      ${isOpen && fixes(group, clusters)}
    </div>
  </details>`;
}

function stateOf(finding: ReportedFinding): string {
  const state = findingState(finding);
  return state === 'open' && finding.change !== 'unchanged' ? (finding.change ?? state) : state;
}

function row(finding: ReportedFinding, clusters: Clusters): Markup {
  const { id, place, resource, severity, rule, summary, status, change, suppressed, detail } = finding;
  const cluster = clusters.get(place.cluster ?? '');
  const statuses = [
    status === 'open' ? 'open' : 'closed',
    (change === 'new' || change === 'worsened') && 'new',
    change === 'unverified' && change,
    status === 'open' && suppressed !== undefined && 'suppressed',
  ];
  return html`<tr
    data-id="${id}"
    data-severity="${severity}"
    data-cluster="${cluster?.key}"
    data-status="${statuses.filter(Boolean).join(' ')}"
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
      html`${LOOKS[severity].label}, ${stateOf(finding)} ${remarks(finding)}`,
      time(finding.firstSeen),
      time(finding.lastSeen),
    )}
  </tr>`;
}

function remarks({ change, suppressed, closedAt, secondsToResolve }: ReportedFinding): Content {
  return [
    change === 'unverified' && html`<small>Could not be checked again</small>`,
    suppressed !== undefined && html`<small>Suppressed: ${suppressed}</small>`,
    secondsToResolve !== undefined && html`<small>Took ${durationInWords(secondsToResolve * 1000)}</small>`,
    closedAt !== undefined && html`<small>Closed ${time(closedAt)}</small>`,
  ];
}
