import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { durationInWords } from '../../../render/duration.ts';
import { counted } from '../../../text.ts';
import { TOOL_NAME } from '../../../version.ts';
import type { Report } from '../model.ts';
import { minuteOf } from '../words.ts';
import { coverage } from './coverage.ts';
import { findings } from './findings.ts';
import { html, Markup } from './markup.ts';
import { notices } from './notices.ts';
import { headline, overview } from './overview.ts';
import { figure, keyClusters, time } from './parts.ts';
import { record } from './record.ts';

export function renderHtml(report: Report): string {
  const { asOf, period, runs } = report;
  const style = inline('style', 'page.css');
  const script = inline('script', 'page.js');
  const policy = `default-src 'none'; style-src ${style.source}; script-src ${script.source}; base-uri 'none'; form-action 'none'`;
  const clusters = keyClusters(report);
  const limits = notices(report);
  const when =
    period.kind === 'run'
      ? `Run of ${minuteOf(period.from)} UTC`
      : `${period.from.slice(0, 10)} to ${period.to.slice(0, 10)} UTC, ${counted(runs.read, 'run')}`;
  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content="${policy}" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${asOf?.fleet ?? TOOL_NAME}: ${when}</title>
        ${style.element}
      </head>
      <body>
        <header>
          <div class="masthead">
            <p><b>${asOf?.fleet ?? TOOL_NAME}</b> Webhook audit · ${when}</p>
            ${asOf !== null && html`<nav aria-label="Sections"><a href="#findings">Findings</a><a href="#coverage">What was checked</a><a href="#record">The record</a></nav>`}
          </div>
          <h1>${headline(report)}</h1>
          ${asOf !== null && html`<p class="lede">${lede(report)}</p>`}
          ${
            limits.length > 0 &&
            html`<ul class="notices" aria-label="Limits of this report">
              ${limits}
            </ul>`
          }
        </header>
        <main>
          ${asOf !== null && [overview(report, clusters), findings(report, clusters), coverage(clusters), record(report, clusters)]}
        </main>
        <footer>
          Made ${time(report.generatedAt)}. All times are UTC.
          ${asOf !== null && `As of run ${asOf.runId}, by ${TOOL_NAME} ${asOf.toolVersion}, due every ${asOf.scheduleMinutes} minutes.`}
          Each run shown matches the hash in its manifest. Signatures and snapshots are checked by
          <code>${TOOL_NAME} verify</code>.
        </footer>
        ${script.element}
      </body>
    </html>`.text;
}

function lede({ findings: all }: Report): string {
  const open = all.filter(({ status }) => status === 'open');
  const kinds = Object.entries({
    new: open.filter(({ change }) => change === 'new').length,
    unverified: open.filter(({ change }) => change === 'unverified').length,
    suppressed: open.filter(({ suppressed }) => suppressed !== undefined).length,
  }).flatMap(([kind, count]) => (count > 0 ? `${figure(count)} ${kind}` : []));
  const seconds = all.flatMap(({ secondsToResolve }) => secondsToResolve ?? []).sort((a, b) => a - b);
  const middle = (seconds.length - 1) / 2;
  const median = ((seconds[Math.floor(middle)] ?? 0) + (seconds[Math.ceil(middle)] ?? 0)) / 2;
  const resolved = `${figure(seconds.length)} resolved, in ${seconds.length > 1 ? 'a median of ' : ''}${durationInWords(median * 1000)}.`;
  return `${counted(open.length, 'open finding')}${kinds.length > 0 ? ` (${kinds.join(', ')})` : ''}. ${seconds.length > 0 ? resolved : ''}`;
}

/** The policy allows this exact text, and no other style or script. */
function inline(tag: 'style' | 'script', file: string): { element: Markup; source: string } {
  // Browsers hash the text with its line ends normalised.
  const text = readFileSync(new URL(`assets/${file}`, import.meta.url), 'utf8').replaceAll('\r\n', '\n');
  return {
    element: new Markup(`<${tag}>${text}</${tag}>`),
    source: `'sha256-${createHash('sha256').update(text).digest('base64')}'`,
  };
}
