import { App } from 'aws-cdk-lib';
import { configSchema, type Config } from '../lambda/config/config.ts';
import { readConfig } from '../lambda/config/read-config.ts';
import { InputError } from '../lambda/errors.ts';
import { addStacks } from './stacks.ts';

/** `-c config=FILE` names the configuration. With none, the hub audits its own account and region. */
function configOf(app: App): Config {
  const file: unknown = app.node.tryGetContext('config');
  return typeof file === 'string' ? readConfig(file) : configSchema.parse({});
}

try {
  const app = new App();
  addStacks(app, configOf(app));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  process.stderr.write(`${error.message}\n`);
  process.exit(2);
}
