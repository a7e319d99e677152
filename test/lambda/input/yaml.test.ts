import { parseYaml } from '../../../lambda/input/yaml.ts';

test.each([
  ['a repeated key', 'a: 1\na: 2', /^f\.yaml:2: .*unique/],
  ['a tab as indent', 'a:\n\t- 1', /^f\.yaml:2: .*Tabs/],
  ['a second document', 'a: 1\n---\nb: 2', /^f\.yaml:2: expected one YAML document/],
  ['an alias with no anchor', 'a: *b', /^f\.yaml: .*alias/],
])('%s is refused', (_, text, message) => {
  expect(() => parseYaml(text, 'f.yaml')).toThrow(message);
});

test('a separator with nothing after it is not a second document', () => {
  expect(parseYaml('---\na: 1\n---\n# end\n', 'f.yaml')).toEqual({ a: 1 });
});

test('anchors and merge keys are resolved', () => {
  expect(parseYaml('a: &x {b: 1}\nc: {<<: *x}', 'f.yaml')).toEqual({ a: { b: 1 }, c: { b: 1 } });
});
