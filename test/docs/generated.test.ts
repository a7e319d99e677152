import { readFileSync } from 'node:fs';
import { configSchema } from '../../lambda/config/config.ts';
import { ruleDocs } from '../../scripts/rule-docs.ts';

test('docs/rules.md is what `npm run docs` writes', () => {
  expect(readFileSync('docs/rules.md', 'utf8')).toBe(ruleDocs());
});

test.each(Object.keys(configSchema.shape))('docs/configuration.md describes %s', (key) => {
  expect(readFileSync('docs/configuration.md', 'utf8')).toContain(`| \`${key}\``);
});
