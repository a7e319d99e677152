import type { Severity } from '../../../model/finding.ts';
import type { Place } from '../../../model/ledger.ts';
import { ORGANIZATION } from '../../../model/scope.ts';
import type { Condition, Report, ReportedCluster } from '../model.ts';
import { minuteOf } from '../words.ts';
import { html, type Content, type Markup } from './markup.ts';

/** Each has a sign and a word as well as a colour. */
export const LOOKS: Record<Condition | Severity, { sign: string; label: string }> = {
  critical: { sign: '✕', label: 'Critical' },
  high: { sign: '▲', label: 'High' },
  unchecked: { sign: '?', label: 'Not checked' },
  medium: { sign: '◆', label: 'Medium' },
  partial: { sign: '◐', label: 'Partly checked' },
  low: { sign: '▽', label: 'Low' },
  info: { sign: 'i', label: 'Info' },
  suppressed: { sign: '‖', label: 'Suppressed' },
  healthy: { sign: '✓', label: 'Healthy' },
  retired: { sign: '–', label: 'Left the fleet' },
};

export function sign(look: Condition | Severity): Markup {
  return html`<span class="sign ${look}" aria-hidden="true">${LOOKS[look].sign}</span>`;
}

export function badge(look: Condition | Severity): Markup {
  return html`<span class="badge ${look}">${sign(look)}${LOOKS[look].label}</span>`;
}

export function time(value: string): Markup {
  return html`<time datetime="${value}">${minuteOf(value)}</time>`;
}

export function figure(count: number): string {
  return count.toLocaleString('en');
}

export function placeOf({ account, region }: { account?: string; region?: string }): string {
  return [account, region].filter(Boolean).join(' · ');
}

/** `key` stands for the cluster in the page, where an ARN on every row would be long. */
export type Clusters = ReadonlyMap<string, ReportedCluster & { key: number }>;

export function keyClusters({ clusters }: Report): Clusters {
  return new Map(clusters.map((cluster, key) => [cluster.id, { ...cluster, key }]));
}

/** With its account, since names repeat across accounts. */
export function placeInWords(place: Place, clusters: Clusters): string {
  if (place.cluster === undefined)
    return place.account === ORGANIZATION ? 'the Organization' : `account ${placeOf(place)}`;
  const name = clusters.get(place.cluster)?.name ?? place.cluster;
  return place.account === undefined ? name : `${name} (${placeOf(place)})`;
}

export function tagsOf({ tags = {} }: ReportedCluster): string[] {
  return Object.entries(tags).map(([key, value]) => `${key}=${value}`);
}

/** The address of a view, by the names of the filters. */
export function linkTo(view: Record<string, string>): string {
  return `#${new URLSearchParams(view).toString()}`;
}

export function table(headings: string[], rows: Content): Markup {
  return html`<div class="scroll">
    <table>
      <thead>
        <tr>
          ${headings.map((heading) => html`<th scope="col">${heading}</th>`)}
        </tr>
      </thead>
      <tbody>
        ${rows}
      </tbody>
    </table>
  </div>`;
}

export function cells(...contents: Content[]): Markup {
  return html`${contents.map((content) => html`<td>${content}</td>`)}`;
}
