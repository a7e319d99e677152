// The providers take 1.4 GB, so this suite is not part of `npm test`.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import config from '../../jest.config.js';
import { install, provision } from '../lab/host/provision.mjs';
import { findNamespace, runSandboxed } from '../lab/host/sandbox.mjs';

const PACKAGES = ['opentofu=1.11.5', 'terraform-provider-aws=6.46.0', 'terraform-provider-kubernetes=3.1.0'];

const { prefix, problem } = findNamespace();
const { programs, missing } = await provision();
const reasons = new Set([problem ?? [], Object.values(missing)].flat());
if (reasons.size > 0) {
  console.error([...reasons].join('\n'));
  process.exit(1);
}

const project = {
  ...config.projects[0],
  rootDir: fileURLToPath(new URL('../..', import.meta.url)),
  displayName: 'terraform',
  testMatch: ['**/*.tofu.ts'],
};
const jest = [
  process.execPath,
  '--experimental-vm-modules',
  '--disable-warning=ExperimentalWarning',
  createRequire(import.meta.url).resolve('jest/bin/jest'),
];
process.exitCode = await runSandboxed(
  [...jest, '--config', JSON.stringify(project), ...process.argv.slice(2)],
  {
    prefix,
    programs: { ...programs, tofu: join(await install('opentofu', PACKAGES), 'tofu') },
    env: { GOGC: '400' },
  },
);
