import { groupBy } from '../../../lists.ts';
import { counted } from '../../../text.ts';
import { CONTROLS_CAVEAT } from '../controls.ts';
import { integrityInWords } from '../integrity.ts';
import type { Control, Report } from '../model.ts';
import { scopeInWords } from '../scope.ts';
import { html, type Content, type Markup } from './markup.ts';

const MOST_PROBLEMS = 20;

/** What a reader must know before any cluster: that some are left out, or that the evidence was tampered with. */
export function assuranceNotices({ scope, integrity }: Report): (string | false)[] {
  return [
    integrity.verdict === 'tampered' && integrityInWords(integrity),
    scope !== null && `This report covers ${scopeInWords(scope)}.`,
  ];
}

export function assurance({ scope, integrity, controls }: Report): Markup {
  const { problems } = integrity;
  const unshown = problems.length - MOST_PROBLEMS;
  return html`<section id="assurance">
    <h2>For the auditor</h2>
    <div class="list">
      ${part('Scope', html`<p>This report covers ${scopeInWords(scope)}.</p>`)}
      ${part('Chain and signatures', [
        html`<p>${integrityInWords(integrity)}</p>`,
        problems
          .slice(0, MOST_PROBLEMS)
          .map(({ kind, key, detail }) => html`<p><b>${kind}</b> <code>${key}</code>: ${detail}</p>`),
        unshown > 0 && html`<p>The CSV and JSON reports list ${counted(unshown, 'more problem')}.</p>`,
      ])}
      ${part('Controls', [
        html`<p>${CONTROLS_CAVEAT}</p>`,
        groupBy(controls, ({ evidence }) => evidence).map(
          (same) => html`<p><b>${same[0].evidence}:</b> ${idsInWords(same)}</p>`,
        ),
      ])}
    </div>
  </section>`;
}

function idsInWords(controls: Control[]): string {
  return groupBy(controls, ({ framework }) => framework)
    .map((same) => `${same[0].framework} ${same.map(({ id }) => id).join(', ')}`)
    .join('; ');
}

function part(title: string, content: Content): Markup {
  return html`<details open>
    <summary><h3>${title}</h3></summary>
    <div class="body">${content}</div>
  </details>`;
}
