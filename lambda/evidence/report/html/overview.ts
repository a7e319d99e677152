import { groupBy } from '../../../lists.ts';
import { LOG_ONLY, severityCounts } from '../../../render/summary.ts';
import { counted } from '../../../text.ts';
import { openByCluster } from '../cluster-history.ts';
import {
  CONDITIONS,
  type Condition,
  type Report,
  type ReportedCluster,
  type ReportedFinding,
} from '../model.ts';
import { causeOf } from '../words.ts';
import { html, type Markup } from './markup.ts';
import { badge, figure, linkTo, LOOKS, placeOf, sign, type Clusters } from './parts.ts';
import { whyNotChecked } from './reach.ts';

/** Beyond this many clusters, only the worst get a card and all get a square on the map. */
const MOST_CARDS = 12;
const WORST_CARDS = 4;
/** With an account for each cluster, a block for each account would be a list and not a map. */
const MOST_ACCOUNTS = 24;
const NEED_ATTENTION: Condition[] = ['critical', 'high', 'unchecked', 'medium', 'partial'];
const ALWAYS_COUNTED: Condition[] = ['critical', 'high', 'unchecked', 'medium', 'healthy'];

type Keyed = ReportedCluster & { key: number };

export function headline({ asOf, clusters, unreached, problems, complete }: Report): string {
  if (!asOf) return 'No evidence could be used';
  const current = clusters.filter(({ status }) => status !== 'retired');
  const needy = current.filter(({ condition }) => NEED_ATTENTION.includes(condition)).length;
  const fleet = `${figure(current.length)} ${current.length === 1 ? 'cluster' : 'clusters'}`;
  if (needy > 0) return `${figure(needy)} of ${fleet} ${needy === 1 ? 'needs' : 'need'} attention`;
  if (unreached.some(({ lastSeen }) => lastSeen === asOf.startedAt))
    return 'Part of the fleet could not be reached';
  if (problems.length > 0) return 'Part of the evidence could not be used';
  if (!complete) return 'Part of the period has no evidence';
  return current.length === 0 ? 'No cluster was found' : `${fleet} checked, and none needs attention`;
}

export function overview(report: Report, keyed: Clusters): Markup {
  const clusters = [...keyed.values()];
  const open = openByCluster(report.findings);
  const reasonFor = whyNotChecked(report);
  const isLarge = clusters.length > MOST_CARDS;
  const carded = isLarge
    ? clusters.filter(({ condition }) => NEED_ATTENTION.includes(condition)).slice(0, WORST_CARDS)
    : clusters;
  return html`<section id="overview" aria-label="Fleet overview">
    <h2 class="minor">Clusters by condition</h2>
    <ul class="tally">
      ${CONDITIONS.map((condition) => tally(condition, clusters.filter((each) => each.condition === condition).length))}
    </ul>
    ${isLarge && carded.length > 0 && html`<h2 class="minor">The worst first</h2>`}
    <div class="cards">
      ${carded.map((cluster) => card(cluster, open.get(cluster.id) ?? [], reasonFor(cluster)))}
    </div>
    ${isLarge && map(clusters)}
  </section>`;
}

function tally(condition: Condition, count: number): Markup | false {
  return (
    (count > 0 || ALWAYS_COUNTED.includes(condition)) &&
    html`<li class="${count === 0 ? 'zero' : ''}"><b>${figure(count)}</b>${badge(condition)}</li>`
  );
}

function card(cluster: Keyed, open: ReportedFinding[], why: ReportedFinding | undefined): Markup {
  const active = open.filter(({ suppressed }) => suppressed === undefined);
  const faults = active.filter(({ audit }) => audit !== 'reach');
  const worst = cluster.condition === 'unchecked' ? why : (faults[0] ?? active[0]);
  const notes = [
    severityCounts(faults),
    cluster.logOnly && LOG_ONLY,
    cluster.status === 'partial' && 'partly checked',
    open.length > active.length && `${open.length - active.length} suppressed`,
    cluster.status === 'audited' &&
      cluster.coverage.gaps.length > 0 &&
      `${counted(cluster.coverage.gaps.length, 'check')} not tested`,
  ];
  return html`<a class="card ${cluster.condition}" href="${linkTo({ cluster: cluster.id })}">
    ${badge(cluster.condition)}
    <strong>${cluster.name}</strong>
    <small>${placeOf(cluster)}</small>
    <span class="why">${worst ? causeOf(worst) : quietReason(cluster, open)}</span>
    ${notes.filter(Boolean).map((note) => html`<small>${note}</small>`)}
  </a>`;
}

function quietReason({ status }: Keyed, open: ReportedFinding[]): string {
  if (status === 'retired') return 'No longer listed, or now excluded.';
  if (status === 'unlisted') return 'Its account or region could not be listed.';
  if (status !== 'audited') return 'Some checks could not run.';
  return open.length > 0 ? 'All its findings are suppressed.' : 'No open finding.';
}

function map(clusters: Keyed[]): Markup {
  const accounts = groupBy(clusters, ({ account }) => account ?? '');
  const isByAccount = accounts.length <= MOST_ACCOUNTS;
  return html`<h2 class="minor">Every cluster</h2>
    <div class="map" role="toolbar" aria-label="Every cluster. Move with the arrow keys.">
      ${(isByAccount ? accounts : [clusters]).map((same) => {
        const needy = same.filter(({ condition }) => NEED_ATTENTION.includes(condition)).length;
        return html`<div>
          <p>
            <b>${isByAccount ? same[0]?.account : counted(accounts.length, 'account')}</b
            ><small>${needy} of ${same.length} to look at</small>
          </p>
          <div class="squares">${same.map(square)}</div>
        </div>`;
      })}
    </div>`;
}

function square({ id, name, account, region, condition, logOnly }: Keyed): Markup {
  const label = `${name} (${placeOf({ account, region })}): ${LOOKS[condition].label}${logOnly ? `, ${LOG_ONLY}` : ''}`;
  return html`<a href="${linkTo({ cluster: id })}" title="${label}" aria-label="${label}"
    >${sign(condition)}</a
  >`;
}
