import { renderGroup } from '../../render/cause-group.ts';
import { labelled } from '../../render/layout.ts';
import type { Form } from './outline.ts';

export const PLAIN_TEXT: Form<string> = {
  maxTextLength: 2_000,
  mostNotes: 10,
  cause: (group, omitted, silence) =>
    [renderGroup(group), ...labelled('Silence', silence), ...rest(omitted)].join('\n'),
  list: (heading, entries, omitted) =>
    [
      heading,
      ...entries.flatMap(({ title, places }) => [`  ${title}`, ...places.map((place) => `    ${place}`)]),
      ...rest(omitted),
    ].join('\n'),
};

function rest(omitted: number): string[] {
  return omitted > 0 ? [`  (and ${omitted} more in the full report)`] : [];
}
