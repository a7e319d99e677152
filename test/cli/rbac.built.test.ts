import { parseAllDocuments } from 'yaml';
import { runCli } from './run-cli.ts';
import { scratchFolder } from './scratch-folder.ts';

const folder = scratchFolder();
const printed = await runCli(['rbac']);
const objects = parseAllDocuments(printed.stdout).map((document) => document.toJS());
const all = (field: string, items = objects) => items.flatMap((item) => item[field] ?? []);

test('the role only gets and lists, and reaches no Secrets, ConfigMaps, subresources or wildcard', () => {
  const rules = all('rules');
  expect(new Set(all('verbs', rules))).toEqual(new Set(['get', 'list']));
  expect(all('resources', rules)).toContain('nodepools');
  expect(all('resources', rules).join()).not.toMatch(/secrets|configmaps|\//);
  expect(printed.stdout).not.toContain('*');
});

test("it is bound to the auditor's group alone", () => {
  const subjects = all('subjects').map(({ kind, name }) => `${kind} ${name}`);
  expect(new Set(subjects)).toEqual(new Set(['Group eks-webhook-auditor']));
});

test('given no cluster, it reads no kubeconfig and prints the same role', async () => {
  const KUBECONFIG = folder.write('.kube/config', 'not: [valid');
  expect(await runCli(['rbac'], { KUBECONFIG, HOME: folder.path })).toEqual({
    ...printed,
    code: 0,
    stderr: '',
  });
});
