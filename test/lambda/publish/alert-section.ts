import assert from 'node:assert/strict';

/** The one paragraph of an alert that mentions `text`. */
export function sectionAbout(body: string, text: string): string {
  const sections = body.split('\n\n').filter((section) => section.includes(text));
  assert.equal(sections.length, 1, `${sections.length} sections mention ${text} in:\n${body}`);
  return sections[0];
}
