import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shippedProducts } from '../../lambda/products/load.ts';
import { productJsonSchema } from '../../scripts/product-docs.ts';
import { buildSnapshot } from '../lambda/evaluate/build-snapshot.ts';
import { auditAsJson, runCli } from './run-cli.ts';
import { scratchFolder } from './scratch-folder.ts';

const folder = scratchFolder();
const CLUSTER = ['--cluster', 'arn:aws:eks:eu-west-1:111111111111:cluster/prod'];

/** A product that shows in the printed role by its CRD's plural. */
const product = (name: string, plural: string) =>
  `name: ${name}\nimage: ${plural}/operator\ncrds:\n  - name: ${plural}.example.com\n    holdsNoSecrets: true\n`;
const flags = (...paths: string[]) => paths.flatMap((path) => ['--products', path]);

async function printed(...args: string[]) {
  const { code, stdout, stderr } = await runCli(args);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

test("a finding names the user's own add-on", async () => {
  const snapshot = [
    '--snapshot',
    folder.write('snapshot.json', JSON.stringify(buildSnapshot({ service: null }))),
  ];
  const own = flags(
    folder.write('billing.yaml', 'name: Billing\nimage: billing\nconfigurations: [{ name: billing }]'),
  );
  const [without, withOwn] = await Promise.all([auditAsJson(snapshot), auditAsJson([...snapshot, ...own])]);
  expect(without.findings[0].product).toBeUndefined();
  expect(withOwn.findings[0].product.name).toBe('Billing');
});

test('files and folders add up, however they were saved, and a file may be named twice', async () => {
  const windows = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  folder.write('saved/a.yml', windows(product('A', 'apples')));
  folder.write('saved/B.YAML', Buffer.from(windows(product('B', 'beans')), 'utf16le'));
  folder.write('saved/._a.yml', '\0\x05\x16\x07');
  folder.write('saved/README.md', '# Ours');
  const single = folder.write('c.yaml', `# Ours\n---\n${product('C', 'carrots')}---\n`);
  const role = await printed(
    'rbac',
    ...flags(join(folder.path, 'saved'), single, `${folder.path}/./saved/a.yml`),
  );
  for (const plural of ['apples', 'beans', 'carrots', 'nodepools']) expect(role).toContain(plural);
});

test('a file replaces the shipped one of its name, in any case', async () => {
  const role = await printed('rbac', ...flags(folder.write('karpenter.yaml', product('karpenter', 'forks'))));
  expect(role).toContain('forks');
  expect(role).not.toContain('nodepools');
});

test("the configuration's paths are relative to it, and --products replaces its files", async () => {
  folder.write('fleet/products/ledger.yaml', product('Ledger', 'accounts'));
  const onboard = [
    'onboard',
    ...CLUSTER,
    '--config',
    folder.write('fleet/auditor.yaml', 'products: [products/]'),
  ];
  expect(await printed(...onboard)).toContain('accounts');
  const replaced = await printed(
    ...onboard,
    ...flags(folder.write('draft.yaml', product('Ledger', 'journals'))),
  );
  expect(replaced).toContain('journals');
  expect(replaced).not.toContain('accounts');
});

describe('a bad file is refused with its name, the key and the nearest right one', () => {
  const bad = folder.write('bad.yaml', "name: Ledger\nimage: ledger\nstops: [{ relase: '2.4', why: No. }]");
  const config = ['--config', folder.write('empty.yaml', `store: ${folder.path}/store`)];
  const manifest = folder.write('manifest.yaml', 'apiVersion: v1\nkind: Namespace\nmetadata: { name: a }');
  test.each([
    ['audit', []],
    ['preflight', ['-f', manifest]],
    ['preflight', ['-f', manifest, ...config]],
    ['explain', [manifest]],
    ['rbac', []],
    ['onboard', CLUSTER],
    ['doctor', config],
    ['run', config],
  ])('by %s (%#)', async (command, args) => {
    expect(await runCli([command, ...flags(bad), ...args])).toEqual({
      code: 2,
      stdout: '',
      stderr: `eks-webhook-auditor: ${bad}: stops[0]: unknown key "relase"; did you mean "release"?\n`,
    });
  });
});

test('a path with nothing to read, and two files of one name, are refused', async () => {
  const refusal = async (...paths: string[]) => (await runCli(['rbac', ...flags(...paths)])).stderr;
  folder.write('none/notes.txt', '');
  const [one, two] = ['one.yaml', 'two.yaml'].map((name) =>
    folder.write(name, product('Ledger', 'accounts')),
  );
  expect(await refusal('absent.yaml')).toContain('absent.yaml: no such file or folder');
  expect(await refusal(join(folder.path, 'none'))).toContain('none: the folder has no .yaml');
  expect(await refusal(one, two)).toContain(`${two}: name: ${one} describes Ledger too`);
});

test('the built command holds what the shipped files say, and the package their schema', async () => {
  const role = await printed('rbac');
  const granted = shippedProducts().flatMap(({ crds }) =>
    crds.filter((crd) => crd.holdsNoSecrets).flatMap(({ name }) => name),
  );
  expect(granted).not.toEqual([]);
  for (const name of granted) expect(role).toContain(`- ${name.split('.')[0]}\n`);
  expect(JSON.parse(readFileSync('dist/product.schema.json', 'utf8'))).toEqual(productJsonSchema());
});
