import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { PROBE_NAME } from '../../cli/probe/templates.ts';
import { runCli } from './run-cli.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

function built(folder: string) {
  const path = join(ROOT, 'dist', folder);
  const files = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((file) =>
    /\.m?js$/.test(file),
  );
  return files.map((file) => readFileSync(join(path, file), 'utf8')).join('\n');
}

test('a recording cannot be probed', async () => {
  const result = await runCli(['audit', '--snapshot', 'any.json', '--probe-admission']);
  expect(result).toMatchObject({ code: 2, stdout: '' });
  expect(result.stderr).toMatch(/--snapshot.*cannot be used with.*--probe-admission/);
});

test('no Lambda handler imports anything of the command line', async () => {
  const { metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: readdirSync(join(ROOT, 'lambda/handlers')).map((file) => `lambda/handlers/${file}`),
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    outdir: 'unused',
    write: false,
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);
  expect(inputs).toContain('lambda/collect/kubernetes/collect.ts');
  expect(inputs.filter((input) => input.startsWith('cli/'))).toEqual([]);
});

test.each([PROBE_NAME, 'no rights for the dry run', 'which the probe never touches'])(
  '"%s" is in the built command and in no Lambda bundle',
  (text) => {
    expect(built('cli').includes(text)).toBe(true);
    expect(built('lambda')).not.toBe('');
    expect(built('lambda').includes(text)).toBe(false);
  },
);
