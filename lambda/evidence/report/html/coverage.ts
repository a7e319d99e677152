import { statusInWords } from '../../../render/summary.ts';
import { counted } from '../../../text.ts';
import type { ReportedCluster } from '../model.ts';
import { checksInWords, runsInWords } from '../words.ts';
import { html, type Markup } from './markup.ts';
import { badge, placeOf, time, type Clusters } from './parts.ts';

export function coverage(clusters: Clusters): Markup {
  return html`<section id="coverage">
    <h2>What was checked <small>${counted(clusters.size, 'cluster')}</small></h2>
    <div class="list">${[...clusters.values()].map(entry)}</div>
    <button class="more" type="button" hidden></button>
  </section>`;
}

function entry(cluster: ReportedCluster & { key: number }): Markup {
  const { checked, gaps } = cluster.coverage;
  const rules = Object.keys(checked).length;
  const extent = cluster.logOnly
    ? 'only failed calls are seen'
    : cluster.condition === 'unchecked'
      ? 'nothing checked'
      : `${counted(rules, 'rule')}${gaps.length > 0 ? `, ${counted(gaps.length, 'gap')}` : ''}`;
  return html`<details class="cluster" data-cluster="${cluster.key}">
    <summary>
      ${badge(cluster.condition)}
      <h3>${cluster.name} <small>${placeOf(cluster)}</small></h3>
      <small class="where">${statusInWords(cluster)} · ${extent}</small>
    </summary>
    <dl class="body">
      <dt>Cluster</dt>
      <dd>${cluster.id} ${cluster.kubernetesVersion}</dd>
      <dt>Runs</dt>
      <dd>${runsInWords(cluster)}; the last at ${time(cluster.lastSeen)}</dd>
      <dt>Checked</dt>
      <dd>${checksInWords(checked) || 'Nothing'}</dd>
      ${gaps.map(
        ({ status, resource, reason, rules: skipped }) =>
          html`<dt>${status === 'not-run' ? 'Not run' : 'Not tested'}</dt>
            <dd>
              ${resource && `${resource.kind} ${resource.name}: `}${reason}
              <small>${skipped.join(', ')}</small>
            </dd>`,
      )}
    </dl>
  </details>`;
}
