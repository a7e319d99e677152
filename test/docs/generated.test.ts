import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { configSchema } from '../../lambda/config/config.ts';
import { eventJsonSchema } from '../../lambda/publish/channels/events/events.ts';
import { ruleDocs } from '../../scripts/rule-docs.ts';

test('docs/rules.md is what `npm run docs` writes', () => {
  expect(readFileSync('docs/rules.md', 'utf8')).toBe(ruleDocs());
});

test('docs/event.schema.json is what `npm run docs` writes', () => {
  expect(JSON.parse(readFileSync('docs/event.schema.json', 'utf8'))).toEqual(eventJsonSchema());
});

test('the examples in docs/alerts.md are valid configurations', () => {
  const examples = [...readFileSync('docs/alerts.md', 'utf8').matchAll(/```yaml\n(.*?)```/gs)];
  expect(examples).not.toHaveLength(0);
  for (const [, yaml] of examples) expect(configSchema.safeParse(parse(yaml)).error).toBeUndefined();
});

test.each(Object.keys(configSchema.shape))('docs/configuration.md describes %s', (key) => {
  expect(readFileSync('docs/configuration.md', 'utf8')).toContain(`| \`${key}\``);
});
