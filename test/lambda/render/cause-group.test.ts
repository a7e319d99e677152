import { groupByCause, renderGroup } from '../../../lambda/render/cause-group.ts';
import type { Finding } from '../../../lambda/rules/finding.ts';
import { clusterResult, finding } from '../publish/build-report.ts';

const seenIn = (name: string, fields: Partial<Finding> = {}) => ({
  cluster: clusterResult(name, []),
  finding: finding(fields),
});
const fixedBy = (...commands: string[]) => ({ fix: { ...finding().fix, commands } });

test('groups findings by cause across clusters, worst first', () => {
  const groups = groupByCause([
    seenIn('a', { severity: 'medium', cause: 'Other.' }),
    seenIn('b'),
    seenIn('c'),
  ]);
  expect(groups.map((group) => group.map(({ cluster }) => cluster.name))).toEqual([['b', 'c'], ['a']]);
});

test('gives a command once when every cluster needs the same', () => {
  const text = renderGroup([seenIn('a', fixedBy('kubectl one')), seenIn('b', fixedBy('kubectl one'))]);
  expect(text.match(/kubectl one/g)).toHaveLength(1);
});

test('says which cluster each command is for when they differ', () => {
  const text = renderGroup([seenIn('a', fixedBy('kubectl one')), seenIn('b', fixedBy('kubectl two'))]);
  expect(text).toMatch(/# in a \(.*\n +kubectl one\n +# in b \(.*\n +kubectl two/);
});

test('spells out control and direction characters from a cluster in every field', () => {
  const text = 'a\u001b[2J\u0000\u009b\u202eb';
  const rendered = renderGroup([
    seenIn(text, {
      cause: text,
      impact: text,
      resource: { kind: text, name: text },
      evidence: [{ field: text, value: text }],
      fix: { commands: [text], advice: text, verify: text, lasting: text },
    }),
  ]);
  expect(rendered).not.toMatch(/[^ -~\n]/);
  expect(rendered).toContain('a\\u001b[2J\\u0000\\u009b\\u202eb');
});

test("keeps a cluster's error on one line, so that it cannot pass for a section of its own", () => {
  const evidence = [{ field: 'error', value: 'denied\r\n\r\nCRITICAL  Something else' }];
  expect(renderGroup([seenIn('a', { evidence })]).match(/^CRITICAL/gm)).toHaveLength(1);
});

test('gives the way to verify each resource, not only the first', () => {
  const verifiedBy = (verify: string) => seenIn('a', { fix: { ...finding().fix, verify } });
  expect(renderGroup([verifiedBy('kubectl get one'), verifiedBy('kubectl get two')])).toMatch(
    /Verify +kubectl get one\n +kubectl get two/,
  );
});
