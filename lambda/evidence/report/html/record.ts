import { describeWithAuthor } from '../../../render/suppression.ts';
import { counted } from '../../../text.ts';
import type { Report, Span } from '../model.ts';
import { html, type Content, type Markup } from './markup.ts';
import { cells, figure, table, time, type Clusters } from './parts.ts';

const SUPPRESSION_STATUS = { 'in-force': 'In force', unused: 'Unused', expired: 'Expired' };
const MOST_ROWS_UNFOLDED = 10;

/** What an auditor asks about besides findings. An empty part is shown too: "none" is evidence. */
export function record(report: Report, clusters: Clusters): Markup {
  return html`<section id="record">
    <h2>The record</h2>
    <div class="list">
      ${
        report.problems.length > 0 &&
        part(
          'Evidence that could not be used',
          ['Run', 'Problem'],
          report.problems.map(({ runId, message }) => [runId, message]),
        )
      }
      ${part(
        'Missed runs',
        ['First due', 'Last due', 'Runs'],
        report.missedRuns.map(({ firstDue, lastDue, count }) => [
          time(firstDue),
          time(lastDue),
          figure(count),
        ]),
        report.runs.missed,
      )}
      ${part(
        'Accounts and regions not reached',
        ['Account', 'Region', 'Error', 'When'],
        report.unreached.map((each) => [each.account, each.region ?? 'all', each.error, when(each)]),
      )}
      ${part(
        'Excluded clusters',
        ['Cluster', 'Reason', 'When'],
        report.exclusions.map((each) => [each.id, each.reason, when(each)]),
      )}
      ${part(
        'Suppressions',
        ['Status', 'Covers', 'Reason', 'Expires', 'Matches', 'When'],
        report.suppressions.map((each) => [
          SUPPRESSION_STATUS[each.status],
          describeWithAuthor(each),
          each.reason,
          each.expires,
          each.matches,
          when(each),
        ]),
      )}
      ${part(
        'Configuration changes',
        ['Seen', 'Cluster', 'Resource', 'Change'],
        report.configurationChanges.map((each) => [
          time(each.seenAt),
          clusters.get(each.cluster)?.name ?? each.cluster,
          html`<code>${each.webhook ?? each.resource.name}</code>
            <small>${each.resource.kind} ${each.resource.name}</small>`,
          `${each.change.replace('-', ' ')}: ${each.detail}`,
        ]),
      )}
      ${part(
        'Warnings from the auditor',
        ['Warning', 'When'],
        report.warnings.map((each) => [each.warning, when(each)]),
      )}
      ${part(
        'Accounts and regions listed',
        ['Account', 'Region', 'When'],
        report.listed.map((each) => [each.account, each.region, when(each)]),
      )}
    </div>
  </section>`;
}

function part(title: string, headings: string[], rows: Content[][], count = rows.length): Markup {
  if (rows.length === 0)
    return html`<div class="nothing">
      <h3>${title}</h3>
      <small>None</small>
    </div>`;
  return html`<details ${rows.length <= MOST_ROWS_UNFOLDED && html`open`}>
    <summary>
      <h3>${title}</h3>
      <small class="where">${figure(count)}</small>
    </summary>
    <div class="body">
      ${table(
        headings,
        rows.map(
          (row) =>
            html`<tr>
              ${cells(...row)}
            </tr>`,
        ),
      )}
    </div>
  </details>`;
}

function when({ firstSeen, lastSeen, runs }: Span): Markup {
  return runs === 1
    ? time(lastSeen)
    : html`${time(firstSeen)} to ${time(lastSeen)} <small>${counted(runs, 'run')}</small>`;
}
