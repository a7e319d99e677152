import { statusInWords } from '../../../render/summary.ts';
import { counted } from '../../../text.ts';
import type { Report, ReportedCluster, ReportedFinding } from '../model.ts';
import { causeOf, checksInWords, runsInWords } from '../words.ts';
import { html, type Markup } from './markup.ts';
import { badge, placeOf, tagsOf, time, type Clusters } from './parts.ts';
import { whyNotChecked } from './reach.ts';

export function coverage(report: Report, clusters: Clusters): Markup {
  const reasonFor = whyNotChecked(report);
  return html`<section id="coverage">
    <h2>What was checked <small>${counted(clusters.size, 'cluster')}</small></h2>
    <div class="list">${[...clusters.values()].map((cluster) => entry(cluster, reasonFor(cluster)))}</div>
    <button class="more" type="button" hidden></button>
  </section>`;
}

function entry(cluster: ReportedCluster & { key: number }, why: ReportedFinding | undefined): Markup {
  const { checked, gaps } = cluster.coverage;
  const rules = Object.keys(checked).length;
  const extent = cluster.logOnly
    ? 'only failed calls are seen'
    : cluster.condition === 'unchecked'
      ? 'nothing checked'
      : `${counted(rules, 'rule')}${gaps.length > 0 ? `, ${counted(gaps.length, 'gap')}` : ''}`;
  const isUnaudited = cluster.status !== 'audited' && cluster.status !== 'retired';
  // Every request to an unreachable cluster has failed, and its gaps say no more than that.
  const sharedReason = why && cluster.status === 'unreachable' && !cluster.logOnly ? causeOf(why) : undefined;
  return html`<details
    class="cluster ${isUnaudited && 'unaudited'}"
    data-key="${cluster.key}"
    data-id="${cluster.id}"
    data-account="${cluster.account}"
    data-tags="${JSON.stringify(tagsOf(cluster))}"
  >
    <summary>
      ${badge(cluster.condition)}
      <h3>
        ${cluster.name}
        <small>${placeOf(cluster)}</small>${why && html`<span class="reason">${causeOf(why)}</span>`}
      </h3>
      <small class="where">${statusInWords(cluster)} · ${extent}</small>
    </summary>
    <dl class="body">
      <dt>Cluster</dt>
      <dd>${cluster.id} ${cluster.kubernetesVersion}</dd>
      ${why?.detail?.evidence.map(
        ({ field, value }) =>
          html`<dt>Seen</dt>
            <dd>${field}: ${value}</dd>`,
      )}
      <dt>Runs</dt>
      <dd>${runsInWords(cluster)}; the last at ${time(cluster.lastSeen)}</dd>
      <dt>Checked</dt>
      <dd>${checksInWords(checked) || 'Nothing'}</dd>
      ${gaps.map(
        ({ status, resource, reason, rules: skipped }) =>
          html`<dt>${status === 'not-run' ? 'Not run' : 'Not tested'}</dt>
            <dd>
              ${resource && `${resource.kind} ${resource.name}: `}${sharedReason ?? reason}
              <small>${skipped.join(', ')}</small>
            </dd>`,
      )}
    </dl>
  </details>`;
}
