import { unzipSync } from 'fflate';
import { createHash } from 'node:crypto';
import { appendFileSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from './run-cli.ts';
import { scratchFolder } from './scratch-folder.ts';

const { path, write } = scratchFolder();
const FORMAT = ['onboard', '--format', 'terraform-module'];
const onboard = (folder: string, ...args: string[]) =>
  runCli([...FORMAT, '--output', join(path, folder), ...args]);
const contentsOf = (folder: string) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'latin1')]));
const filesIn = (folder: string) => contentsOf(join(path, folder));

test('the module holds the sources, the built collector and the manifest that `rbac` prints', async () => {
  expect((await onboard('new/module')).code).toBe(0);
  const files = filesIn('new/module');
  expect(files).toMatchObject({
    ...contentsOf('infra/terraform'),
    'rbac.yaml': (await runCli(['rbac'])).stdout,
  });
  const zipped = Object.entries(unzipSync(Buffer.from(files['collector.zip'], 'latin1')));
  expect(
    Object.fromEntries(zipped.map(([name, bytes]) => [name, Buffer.from(bytes).toString('latin1')])),
  ).toEqual(contentsOf('dist/lambda/collect'));
});

test("an upgrade replaces and removes its own files, with CRLF too, and keeps the user's", async () => {
  await onboard('upgrade');
  write('upgrade/retired.tf', '# old\n');
  const checksum = createHash('sha256').update('# old\n').digest('hex');
  appendFileSync(join(path, 'upgrade/eks-webhook-auditor.sum'), `${checksum}  retired.tf\n`);
  for (const [name, text] of Object.entries(filesIn('upgrade')))
    if (name !== 'collector.zip') write(`upgrade/${name}`, text.replaceAll('\n', '\r\n'));
  write('upgrade/mine_override.tf', '# mine');

  expect((await onboard('upgrade', '--config', write('auditor.yaml', 'roleName: Other'))).code).toBe(0);
  const files = filesIn('upgrade');
  expect(JSON.parse(files['settings.json']).roleName).toBe('Other');
  expect(files['retired.tf']).toBeUndefined();
  expect(files['mine_override.tf']).toBe('# mine');
});

test.each([
  ['main.tf', 'a file of the same name', false],
  ['vpc.tf', "another module's folder", false],
  ['eks-webhook-auditor.sum', 'checksums that are not its own', false],
  ['collector.tf', 'an edited file', true],
])('%s: nothing is written over %s', async (name, _, isUpgrade) => {
  if (isUpgrade) await onboard(name);
  write(`${name}/${name}`, '# mine');
  const before = filesIn(name);
  expect(await onboard(name)).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringMatching(`${name}.*${name}`),
  });
  expect(filesIn(name)).toEqual(before);
});

test('nothing is written through a link', async () => {
  await onboard('linked');
  const target = write('shared.json', filesIn('linked')['settings.json']);
  rmSync(join(path, 'linked/settings.json'));
  symlinkSync(target, join(path, 'linked/settings.json'));
  expect(await onboard('linked')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('settings.json'),
  });
});

test.each([
  [FORMAT, 'needs --output'],
  [[...FORMAT, '--output', path, '--cluster', 'prod'], 'drop --cluster'],
  [[...FORMAT, '--output', path, '--stack', 'Hub'], 'drop --stack'],
  [[...FORMAT, '--output', path, '--aws-auth'], 'create_access_entry'],
  [[...FORMAT, '--output', write('file', '')], 'not a folder'],
  [['onboard', '--output', path], '--output is for --format terraform-module'],
])('bad usage %#', async (args, message) => {
  expect(await runCli(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});
