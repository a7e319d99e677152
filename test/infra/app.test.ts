import { spawnSync } from 'node:child_process';
import { scratchFolder } from '../cli/scratch-folder.ts';
import { childEnvironment } from '../environment.ts';

const { path } = scratchFolder();

test('with no configuration, the app synthesises and says that nobody would be alerted', () => {
  const env = childEnvironment({ CDK_OUTDIR: path });
  expect(spawnSync(process.execPath, ['dist/infra/app.js'], { env, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/No -c config=FILE .* no subscribers/),
  });
}, 60_000);
