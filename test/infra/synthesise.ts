import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { childEnvironment } from '../environment.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const STACK = 'EksWebhookAuditor';

export type Assembly = Awaited<ReturnType<typeof synthesise>>;

/** Runs the project's own `cdk synth` into `folder`. It has no credentials unless `env` gives some. */
export async function synthesise(folder: string, config?: object, env: NodeJS.ProcessEnv = {}) {
  const output = join(folder, 'cdk.out');
  const args = ['synth', '--quiet', '--output', output];
  if (config) {
    writeFileSync(join(folder, 'config.json'), JSON.stringify(config));
    args.push('-c', `config=${join(folder, 'config.json')}`);
  }
  await promisify(execFile)(join(ROOT, 'node_modules/.bin/cdk'), args, {
    cwd: ROOT,
    env: childEnvironment({
      AWS_ACCESS_KEY_ID: undefined,
      AWS_SECRET_ACCESS_KEY: undefined,
      CDK_HOME: join(folder, 'cdk-home'),
      ...env,
    }),
  });

  const read = (file: string) => JSON.parse(readFileSync(join(output, file), 'utf8'));
  const templateFile = join(output, `${STACK}.template.json`);
  const template = read(`${STACK}.template.json`);

  /** The properties of each resource of a type, with its logical id as `id`. */
  const resources = (type: string) =>
    Object.keys(template.Resources)
      .filter((id) => template.Resources[id].Type === type)
      .map((id) => ({ id, ...template.Resources[id].Properties }));

  function only(type: string) {
    const found = resources(type);
    assert.equal(found.length, 1, `the stack has ${found.length} of ${type}`);
    return found[0];
  }

  /** The folder that a deployment would upload as this function's code. */
  function bundleOf({ Code }) {
    const { files } = read(`${STACK}.assets.json`);
    return join(output, files[Code.S3Key.replace(/\.zip$/, '')].source.path);
  }

  return { template, templateFile, resources, only, bundleOf };
}
