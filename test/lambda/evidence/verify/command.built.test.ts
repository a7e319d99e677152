import { runCli } from '../../../cli/run-cli.ts';
import { scratchFolder } from '../../../cli/scratch-folder.ts';
import { evidenceIn, KEY, runAged } from './evidence.ts';

const scratch = scratchFolder();
const withKey = ['--public-key', scratch.write('key.pem', KEY.pem)];
const verify = (...args: string[]) => runCli(['verify', ...args]);

test('exits 0 with the key, and 3 without it', async () => {
  const { path } = await evidenceIn(scratch.path, [2, 1]);
  const [checked, unchecked] = await Promise.all([
    verify('--store', path, ...withKey, '--format', 'json'),
    verify('--store', path),
  ]);
  expect(checked.code).toBe(0);
  expect(JSON.parse(checked.stdout)).toMatchObject({ schemaVersion: 1, verdict: 'intact' });
  expect(unchecked).toMatchObject({ code: 3, stdout: expect.stringContaining('were not checked') });
});

test("exits 1 on tampering, and a file's name stays text", async () => {
  const { path, write } = await evidenceIn(scratch.path, [1]);
  write(`${runAged(1).folder}\u001b[2J\nThe evidence is intact.`, '');
  const { code, stdout } = await verify('--store', path);
  expect(code).toBe(1);
  expect(stdout).toContain(`UNLISTED ${runAged(1).folder}\\u001b[2J The evidence`);
  expect(stdout).toMatch(/NOT intact: 1 problem\.\n$/);
});

test.each([
  ['--config or --store', []],
  ['holds no committed run', ['--store', scratch.path]],
  ['--from: expected a date', ['--store', scratch.path, '--from', '2027-02-30']],
  ['expected a public key', ['--store', scratch.path, '--public-key', scratch.write('bad.pem', 'no')]],
])('exits 2 with "%s"', async (message, args) => {
  expect(await verify(...args)).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});
