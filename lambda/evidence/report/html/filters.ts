import { unique } from '../../../lists.ts';
import { SEVERITIES } from '../../../model/finding.ts';
import type { ReportedFinding } from '../model.ts';
import { html, type Markup } from './markup.ts';
import { LOOKS, placeOf, tagsOf, type Clusters } from './parts.ts';

type Option = [value: string, text: string];

const STATUSES = {
  open: 'Open',
  new: 'New or worsened',
  unverified: 'Unverified',
  suppressed: 'Suppressed',
  closed: 'Closed',
};

/** Each field's name is its key in the address, so links that people have saved depend on it. */
export function filters(findings: ReportedFinding[], keyed: Clusters): Markup {
  const clusters = [...keyed.values()];
  const places = [...clusters, ...findings.map(({ place }) => place)];
  const choices: Record<string, Option[]> = {
    Severity: SEVERITIES.map((severity) => [severity, LOOKS[severity].label]),
    Status: Object.entries(STATUSES),
    Cluster: sorted(clusters.map((cluster) => [cluster.id, `${cluster.name} (${placeOf(cluster)})`])),
    Account: optionsFor(places.flatMap(({ account }) => account ?? [])),
    Tag: optionsFor(clusters.flatMap(tagsOf)),
    'Add-on': optionsFor(findings.flatMap(({ detail }) => detail?.product?.name ?? [])),
  };
  return html`<form id="filters" role="search" autocomplete="off" hidden>
      <label>Search <input type="search" name="search" placeholder="Cause, rule, resource, cluster" /></label>
      ${Object.entries(choices).map(([label, options]) => select(label, options))}
      <input type="hidden" name="finding" />
      <button id="clear" type="button">Clear</button>
    </form>
    <p id="view" hidden></p>`;
}

function optionsFor(values: string[]): Option[] {
  return sorted(unique(values).map((value) => [value, value]));
}

function sorted(options: Option[]): Option[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return options.toSorted(([, a], [, b]) => compare(a, b));
}

function select(label: string, options: Option[]): Markup {
  return html`<label
    >${label}<select name="${label.toLowerCase()}">
      <option value="">All</option>
      ${options.map(([value, text]) => html`<option value="${value}">${text}</option>`)}
    </select></label
  >`;
}
