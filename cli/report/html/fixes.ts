import { groupBy, unique } from '../../../lambda/lists.ts';
import type { Fix } from '../../../lambda/rules/finding.ts';
import { inWords } from '../../../lambda/text.ts';
import type { ReportedFinding } from '../model.ts';
import { html, type Markup } from './markup.ts';
import { placeOf, type Clusters } from './parts.ts';

/** One fix for each cluster, told once for the clusters that need the same. */
export function fixes(group: ReportedFinding[], clusters: Clusters): Markup[] {
  const described = group.flatMap(({ id, place, detail }) => (detail ? { id, place, fix: detail.fix } : []));
  const perCluster = groupBy(described, ({ place }) => place.cluster ?? placeOf(place)).map((same) => {
    const [{ place }] = same;
    const all = (part: (fix: Fix) => string | string[]): string[] =>
      unique(same.flatMap(({ fix }) => part(fix)));
    return {
      ids: same.map(({ id }) => id),
      // Names repeat across accounts, and a fix must not be run in a namesake.
      name: `${clusters.get(place.cluster ?? '')?.name ?? ''} (${placeOf(place)})`,
      steps: {
        commands: all(({ commands }) => commands),
        advice: all(({ advice }) => advice ?? []),
        verify: all(({ verify }) => verify),
        lasting: all(({ lasting }) => lasting),
      },
    };
  });
  return groupBy(perCluster, ({ steps }) => JSON.stringify(steps)).map((same) => {
    const { commands, advice, verify, lasting } = same[0].steps;
    const names = inWords(
      same.map(({ name }) => name),
      3,
    );
    return html`<div class="fix" data-for="${same.flatMap(({ ids }) => ids).join(' ')}">
      <div class="fix-head">
        <h4>Fix <small>in ${names}</small></h4>
        ${commands.length > 0 && html`<button class="copy" type="button" aria-live="polite" hidden>Copy</button>`}
      </div>
      ${commands.length > 0 && html`<pre>${commands.join('\n')}</pre>`}
      <dl>${step('Advice', advice)}${step('Verify', verify)}${step('Keep it fixed', lasting)}</dl>
    </div>`;
  });
}

function step(label: string, texts: string[]): Markup | false {
  return (
    texts.length > 0 &&
    html`<dt>${label}</dt>
      ${texts.map((text) => html`<dd>${text}</dd>`)}`
  );
}
